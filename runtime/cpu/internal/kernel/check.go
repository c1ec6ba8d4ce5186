package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/jetcap/jetcap/quant"
)

// Check runs each kernel of the set on a small input and compares the result
// with plain Go's. It takes well under a millisecond, and guards against a
// processor or an emulator that claims instructions which it gets wrong.
func (s *Set) Check() error {
	random := rand.New(rand.NewPCG(1, 2))
	if err := s.checkInt8(random); err != nil {
		return err
	}
	if err := s.checkFloat(random); err != nil {
		return err
	}
	if err := s.checkInt16(random); err != nil {
		return err
	}
	return s.checkVector(random)
}

// checkInt8 wants the exact sums. The first row and column are at the ends of
// their ranges, where a 16-bit intermediate would saturate.
func (s *Set) checkInt8(random *rand.Rand) error {
	const blocks, depth = 2, 2 * quant.Block
	k := &s.Int8
	w := quant.QuantizeRows(noise(random, k.Cols*depth), k.Cols, depth)
	copy(w.Values, slices.Repeat([]int8{quant.FullRange}, quant.Block))
	a, packed := make([]Block, blocks*k.Rows), k.packed(w)
	want := make([]float32, k.Rows*k.Cols)
	for i := range a {
		x := noise(random, quant.Block)
		if i == 0 {
			x = slices.Repeat([]float32{-1}, quant.Block)
		}
		limit := k.Range()
		if i >= k.Rows {
			limit /= 2 // so that the second block is added in 16 bits, by a kernel that can
		}
		var plain Block
		quantizeBlock(&plain, x, limit)
		s.Quantize(a[i:], 1, x, limit)
		if a[i] != plain {
			return fmt.Errorf("the %s quantize kernel differs from plain Go", s.Name)
		}
		a[i].Scale = 1
		for c := range k.Cols {
			want[i%k.Rows*k.Cols+c] += float32(quant.Dot(plain.Values[:], packed.Values[c*depth+i/k.Rows*quant.Block:]))
		}
	}
	strands := make([]Strands, len(a))
	k.Survey(strands, a, len(a), 1)
	panel, got := Aligned[byte](k.PanelBytes(w.Cols)), make([]float32, len(want))
	k.Pack(panel, w, 0)
	ones, zeros := slices.Repeat([]float32{1}, k.Cols), make([]float32, k.Cols)
	tile := Int8Tile{
		A: &a[0], Strands: &strands[0], Tiles: 1, Blocks: blocks, W: &panel[0], Prefetch: &panel[0],
		Scales: &ones[0], Bias: &zeros[0], Dst: &got[0], Stride: k.Cols,
	}
	k.Run(&tile)
	err := s.compare("int8 GEMM", got, want, 0)
	if err != nil || k.RunRow == nil {
		return err
	}
	clear(got)
	k.RunRow(&tile)
	return s.compare("int8 row", got, want[:k.Cols], 0)
}

// packed returns the weights that a panel of w stands for.
func (k *Int8Kernel) packed(w quant.Matrix) quant.Matrix {
	if k.Winograd != nil {
		return w.Narrow()
	}
	return w
}

func (s *Set) checkFloat(random *rand.Rand) error {
	const depth = 11
	k := &s.Float
	a, b, got := noise(random, k.Rows*depth), noise(random, depth*k.Cols), noise(random, k.Rows*k.Cols)
	want := slices.Clone(got)
	for i, v := range a {
		addScaledGo(want[i/depth*k.Cols:][:k.Cols], b[i%depth*k.Cols:], v/2)
	}
	k.Run(&FloatTile{
		A: &a[0], RowStep: depth, DepthStep: 1, B: &b[0], Tiles: 1, Depth: depth,
		Dst: &got[0], Stride: k.Cols, Scale: 0.5, Accumulate: true,
	})
	return s.compare("float GEMM", got, want, tolerance)
}

// checkInt16 multiplies whole numbers, and wants the exact sums.
func (s *Set) checkInt16(random *rand.Rand) error {
	const depth, limit = Lanes, 500 // in words; a float32 holds any sum
	k := s.Int16
	if k == nil {
		return nil
	}
	// Each factor is its words' low values, and then their high ones.
	factor := func(rows, cols int) (values, words []float32) {
		values, words = make([]float32, 2*rows*cols), make([]float32, rows*cols)
		for i := range values {
			values[i] = float32(random.IntN(2*limit) - limit + 1)
		}
		values[cols-1] = -limit
		k.Pair(&Pairing{Dst: &words[0], Low: &values[0], High: &values[rows*cols], DstStride: cols, Stride: cols, Rows: rows, Cols: cols, Scale: 1})
		return values, words
	}
	a, aWords := factor(k.Rows, depth)
	b, bWords := factor(depth, k.Cols)
	if err := s.compare("magnitude", []float32{k.Magnitude(&b[0], k.Cols, depth, k.Cols)}, []float32{limit}, 0); err != nil {
		return err
	}
	got, want := make([]float32, k.Rows*k.Cols), make([]float32, k.Rows*k.Cols)
	for i, v := range a {
		half, r := i/len(aWords), i%len(aWords)/depth
		addScaledGo(want[r*k.Cols:][:k.Cols], b[(half*depth+i%depth)*k.Cols:], v)
	}
	k.Run(&FloatTile{A: &aWords[0], RowStep: depth, DepthStep: 1, B: &bWords[0], Tiles: 1, Depth: depth, Dst: &got[0], Stride: k.Cols, Scale: 1})
	return s.compare("int16 GEMM", got, want, 0)
}

// vectorCases each leave their result in out, which starts as noise like x and y.
var vectorCases = []struct {
	name string
	run  func(s *Set, out, x, y []float32)
}{
	{"dot", func(s *Set, out, x, y []float32) { out[0] = s.Dot(x, y) / float32(len(x)) }},
	{"add", func(s *Set, out, x, _ []float32) { s.AddScaled(out, x, 0.3) }},
	{"multiply", func(s *Set, out, x, _ []float32) { s.Multiply(out, x) }},
	{"softmax", func(s *Set, out, _, _ []float32) { s.Softmax(out, 1.5) }},
	{"GELU", func(s *Set, out, x, _ []float32) { s.GELU(out, x) }},
	{"GELU gradient", func(s *Set, out, x, _ []float32) { s.GELUBackward(out, x) }},
	{"layer norm", func(s *Set, out, x, y []float32) { s.Normalize(out, out, x, y, 1e-6) }},
	{"rotate", func(s *Set, out, x, _ []float32) { s.Rotate(out, x) }},
	{"transpose", func(s *Set, out, x, _ []float32) {
		width := min(len(x), 6)
		s.Transpose(out, width, x, len(x)/width, max(width-1, 1), len(x)/width)
	}},
	{"dropout", func(s *Set, out, x, _ []float32) { s.Dropout(out, x, &Mask{7, 1 << 31, 1 << 23, 2}) }},
	{"row copy", func(s *Set, out, x, _ []float32) { s.CopyRows(out, len(x)/2, x, len(x)/3, 2, len(x)/3) }},
	{"row products", func(s *Set, out, x, y []float32) {
		sums := make([]float32, 3)
		s.Dots(sums, y[:len(x)/3], thirds(x))
		out[0] = (sums[0] + 2*sums[1] + 3*sums[2]) / float32(len(x))
	}},
	{"row sum", func(s *Set, out, x, _ []float32) { s.Combine(out[:len(x)/3], []float32{0.3, -1, 2}, thirds(x)) }},
	{"row update", func(s *Set, out, x, _ []float32) { s.Spread(thirds(out), []float32{0.3, -1, 2}, x[:len(x)/3]) }},
	{"Adam", func(s *Set, out, x, y []float32) {
		v := slices.Clone(y)
		multiplyGo(v, y)
		s.Adam(out, x, slices.Clone(y), v, &AdamStep{0.9, 0.1, 0.98, 0.02, 0.99, 0.5, 0.01})
	}},
}

// thirds lists the last third of x, the first, and the last again.
func thirds(x []float32) Rows { return Rows{x, len(x) / 3, []int{2, 0, 2}} }

func (s *Set) checkVector(random *rand.Rand) error {
	const n = 9 * Lanes
	start, x, y := noise(random, n), noise(random, n), noise(random, n)
	for _, c := range vectorCases {
		got, want := slices.Clone(start), slices.Clone(start)
		c.run(s, got, x, y)
		c.run(Portable, want, x, y)
		if err := s.compare(c.name, got, want, tolerance); err != nil {
			return err
		}
	}
	return nil
}

// tolerance allows for float32 sums taken in another order.
const tolerance = 1e-5

func (s *Set) compare(kernel string, got, want []float32, tolerance float64) error {
	for i, w := range want {
		if within := math.Abs(float64(got[i]-w)) <= tolerance*(1+math.Abs(float64(w))); !within {
			return fmt.Errorf("the %s %s kernel gives %g where plain Go gives %g", s.Name, kernel, got[i], w)
		}
	}
	return nil
}

func noise(random *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(random.NormFloat64())
	}
	return x
}
