package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/jetcap/jetcap/quant"
)

// output is a kernel's Dst, with guards between its rows.
type output struct {
	values             []float32
	rows, cols, stride int
	accumulate         bool
	start              []float32 // what the product is added to, row-major
}

// output holds only guards unless the kernel is to add to it.
func (x *trial) output(rows, cols int, accumulate bool) output {
	o := output{rows: rows, cols: cols, stride: cols + pick(x, 0, 1, 7, 100), accumulate: accumulate}
	o.values = x.guarded(slices.Repeat([]float32{guard}, (rows-1)*o.stride+cols))
	for r := 1; r < rows; r++ {
		x.margins = append(x.margins, o.values[(r-1)*o.stride+cols:r*o.stride])
	}
	o.start = make([]float32, rows*cols)
	if accumulate {
		o.start = noise(x.Rand, rows*cols)
		for r := range rows {
			copy(o.values[r*o.stride:][:cols], o.start[r*cols:])
		}
	}
	return o
}

func (o *output) result() (values []float32) {
	for r := range o.rows {
		values = append(values, o.values[r*o.stride:][:o.cols]...)
	}
	return values
}

// fill sets values to noise, to zero, or to the ends of a range, where a narrow
// intermediate would overflow.
func (x *trial) fill(values []int8, limit int) {
	next := pick(x,
		func() int { return x.IntN(2*limit+1) - limit },
		func() int { return pick(x, -limit, limit) },
		func() int { return limit },
		func() int { return -limit },
		func() int { return 0 },
	)
	for i := range values {
		values[i] = int8(next())
	}
}

// int8Operands returns activations, whose scales are 1, and a panel's weights,
// whose last block may be short.
func (x *trial) int8Operands(tiles, blocks int) ([]Block, quant.Matrix) {
	k := &x.set.Int8
	a := make([]Block, tiles*blocks*k.Rows)
	limit := pick(x, k.Range(), 8) // with 8, most strands' sums fit in 16 bits
	for i := range a {
		x.fill(a[i].Values[:], limit)
	}
	depth := blocks*quant.Block - pick(x, 0, 0, x.IntN(quant.Block))
	w := quant.Matrix{Rows: k.Cols, Cols: depth, Values: make([]int8, k.Cols*depth)}
	limit = pick(x, quant.FullRange, 50)
	for column := range slices.Chunk(w.Values, depth) {
		x.fill(column, limit)
	}
	return complete(a), w
}

// complete gives blocks a scale of 1, and their offsets.
func complete(a []Block) []Block {
	for i := range a {
		a[i].Scale = 1
		for _, v := range a[i].Values {
			a[i].Offset -= 128 * int32(v)
		}
	}
	return a
}

// int8Tiles runs the set's kernel, and returns what it should have given.
func (x *trial) int8Tiles(o *output, a []Block, w quant.Matrix, scales, bias []float32) []float32 {
	k, blocks := &x.set.Int8, len(a)/o.rows
	first := func(r int) int { return r/k.Rows*k.Rows*blocks + r%k.Rows }
	panel := Aligned[byte](k.PanelBytes(w.Cols))
	k.Pack(panel, w, 0)
	strands := make([]Strands, len(a))
	k.Survey(strands, a, len(a), 1)
	tile := Int8Tile{
		A: &a[0], Strands: &strands[0], Tiles: o.rows / k.Rows, Blocks: blocks, W: &panel[0], Prefetch: &panel[len(panel)-1], PrefetchStep: 4096,
		Scales: &scales[0], Bias: &bias[0], Dst: &o.values[0], Stride: o.stride, Accumulate: o.accumulate,
	}
	k.Run(&tile)
	if r := x.IntN(o.rows); k.RunRow != nil {
		row := x.guarded(o.start[r*k.Cols:][:k.Cols])
		tile.A, tile.Strands, tile.Tiles, tile.Dst = &a[first(r)], &strands[first(r)], 1, &row[0]
		k.RunRow(&tile)
		x.same("row's value", row, o.result()[r*k.Cols:][:k.Cols])
	}
	want, w := slices.Clone(o.start), k.packed(w)
	for i := range want {
		b, c := first(i/k.Cols), i%k.Cols
		var sum float64
		for weights := range slices.Chunk(w.Values[c*w.Cols:][:w.Cols], quant.Block) {
			sum += float64(a[b].Scale) * float64(quant.Dot(weights, a[b].Values[:]))
			b += k.Rows
		}
		want[i] += float32(sum*float64(scales[c]) + float64(bias[c]))
	}
	return want
}

func (x *trial) wantExactSums(tiles int, a []Block, w quant.Matrix) {
	k := &x.set.Int8
	o := x.output(tiles*k.Rows, k.Cols, false)
	want := x.int8Tiles(&o, a, w, slices.Repeat([]float32{1}, k.Cols), make([]float32, k.Cols))
	x.same("sum", o.result(), want)
}

func TestInt8SumsAreExact(t *testing.T) {
	forAll(t, 100, func(x *trial) {
		tiles := 1 + x.IntN(3)
		a, w := x.int8Operands(tiles, 1+x.IntN(8)) // a float32 holds the sum of eight blocks
		x.wantExactSums(tiles, a, w)
	})
}

// sparse returns zeros for one tile, and the same block of one row and one column in them.
func (x *trial) sparse() (a []Block, w quant.Matrix, row, column []int8) {
	k, blocks := &x.set.Int8, 1+x.IntN(3)
	depth, b := blocks*quant.Block, x.IntN(blocks)
	a, w = make([]Block, blocks*k.Rows), quant.Matrix{Rows: k.Cols, Cols: depth, Values: make([]int8, k.Cols*depth)}
	return a, w, a[b*k.Rows+x.IntN(k.Rows)].Values[:], w.Values[x.IntN(k.Cols)*depth+b*quant.Block:]
}

// Weights and activations that are parallel meet the bound of the AVX2 kernel exactly. They
// fill one strand of one row and column, with a sum near what 16 bits can hold.
func TestInt8SumsAreExactAroundTheLimitOf16Bits(t *testing.T) {
	forAll(t, 400, func(x *trial) {
		a, w, row, column := x.sparse()
		strand, sign, size := x.IntN(2), pick(x, -1, 1), 8+x.IntN(quant.NarrowRange-7)
		// Once narrowed, 64 × 512 is the first sum that does not fit.
		weight := int(512/quant.NarrowRatio/float64(size)) + x.IntN(7) - 3
		for i := range 64 {
			at, flip := i/2*4+2*strand+i%2, pick(x, -1, 1)
			row[at], column[at] = int8(flip*size), int8(sign*flip*weight)
		}
		x.wantExactSums(1, complete(a), w)
	})
}

// On AVX2, one multiplication takes four weights and four activations. Large ones
// can saturate it, however small the block's sums of squares are.
func TestInt8SumsAreExactAroundSaturation(t *testing.T) {
	forAll(t, 400, func(x *trial) {
		a, w, row, column := x.sparse()
		first, sign := 8*x.IntN(quant.Block/8)+2*x.IntN(2), pick(x, -1, 1)
		for _, at := range []int{first, first + 1} {
			row[at], column[at+4] = quant.NarrowRange, int8(x.IntN(quant.FullRange+1))
			row[at+4], column[at] = int8(sign*quant.NarrowRange), int8(sign*(quant.FullRange-x.IntN(50)))
		}
		x.wantExactSums(1, complete(a), w)
	})
}

func TestInt8TileScalesAndAdds(t *testing.T) {
	forAll(t, 60, func(x *trial) {
		k, tiles := &x.set.Int8, 1+x.IntN(3)
		a, w := x.int8Operands(tiles, pick(x, 1, 2, 3, 6, 24))
		for i := range a { // each block then adds at most 1 to a sum
			a[i].Scale = x.Float32() / float32(k.Range()*quant.FullRange*quant.Block)
		}
		o := x.output(tiles*k.Rows, k.Cols, pick(x, false, true))
		want := x.int8Tiles(&o, a, w, x.noise(k.Cols, 1), x.noise(k.Cols, 1))
		x.near("value", o.result(), want, 1)
	})
}

func TestFloatTile(t *testing.T) {
	forAll(t, 100, func(x *trial) {
		k, tiles := &x.set.Float, 1+x.IntN(3)
		rows := tiles * k.Rows
		depth, gap := pick(x, 1+x.IntN(9), 1+x.IntN(300)), pick(x, 0, 1, 16)
		rowStep, depthStep := depth+gap, 1
		if transposed := pick(x, false, true); transposed {
			rowStep, depthStep = 1, rows+gap
		}
		a := x.guarded(slices.Repeat([]float32{guard}, (rows-1)*rowStep+(depth-1)*depthStep+1))
		b, scale := x.noise(depth*k.Cols, 1), pick[float32](x, 1, -0.3, 0)
		o := x.output(rows, k.Cols, pick(x, false, true))
		want := slices.Clone(o.start)
		for i, v := range noise(x.Rand, rows*depth) {
			r, d := i/depth, i%depth
			a[r*rowStep+d*depthStep] = v
			addScaledGo(want[r*k.Cols:][:k.Cols], b[d*k.Cols:], scale*v)
		}
		k.Run(&FloatTile{
			A: &a[0], RowStep: rowStep, DepthStep: depthStep, B: &b[0], Tiles: tiles, Depth: depth,
			Dst: &o.values[0], Stride: o.stride, Scale: scale, Accumulate: o.accumulate,
		})
		x.near("value", o.result(), want, math.Sqrt(float64(depth)))
	})
}
