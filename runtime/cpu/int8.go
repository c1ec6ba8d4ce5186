package cpu

import (
	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// packedWeights is an int8 matrix as the kernel's panels.
type packedWeights struct {
	panels []byte
	scales []float32 // padded to whole panels
}

// NewWeights implements [device.Device].
func (d *backend) NewWeights(w quant.Matrix) device.Weights {
	k := &d.kernels.Int8
	panels, size := kernel.Pieces(w.Rows, k.Cols), k.PanelBytes(w.Cols)
	packed := d.weights.take(panels * size)
	d.each(panels, func(_ *scratch, p int) { k.Pack(packed[p*size:][:size], w, p) })
	return device.Weights{Int8: &packedWeights{panels: packed, scales: k.Scales(w)}}
}

// product is the operands of a dense layer in int8.
type product struct {
	x          quantized
	w          *packedWeights
	bias       []float32 // may be nil
	accumulate bool
}

// linearInt8 keeps each panel of weights in cache while a band of rows passes over it.
func (d *backend) linearInt8(op *device.Linear, w *packedWeights) {
	precise := op.Precise && d.kernels.Int8.Range() < quant.FullRange
	x, kept := d.keptInt8(op.X)
	switch {
	case precise:
		d.quantize(d.input[:], op.X, op.Norm)
		x = d.input[0]
	case !kept:
		d.quantize(d.input[:1], op.X, op.Norm)
		x = d.input[0]
	}
	p := product{x: x, w: w, accumulate: op.Residual.Present()}
	if op.Bias.Present() {
		p.bias = plain.Row(op.Bias, 0)
	}
	if out, ok := d.keptInt8(op.Dst); ok && !precise {
		d.linearToInt8(op, &p, &out)
		return
	}
	// A small layer gets narrow columns, so that every thread has some. They are whole vectors,
	// since GELU's last bit differs for values that are left over.
	cut := d.int8Blocking(op)
	if kernel.Pieces(op.Dst.Rows, cut.height)*kernel.Pieces(op.Dst.Cols, cut.width) < 4*len(d.scratch) {
		cut.width = leastMultiple(d.kernels.Int8.Cols, kernel.Lanes)
	}
	d.eachBlock(view(op.Dst), cut, func(s *scratch, block grid, top, left int) {
		d.multiplyInt8(s, &p, block, top, left)
		if precise {
			d.multiplyInt8(s, &product{x: d.input[1], w: w, accumulate: true}, block, top, left)
		}
		for r := 0; op.GELU && r < block.rows; r++ { // while these columns are in this core's cache
			d.kernels.GELU(block.row(r), block.row(r))
		}
	})
}

// int8Blocking has at most two bands, since each reads all the weights from memory. Its
// columns are whole blocks of the next layer's input.
func (d *backend) int8Blocking(op *device.Linear) blocking {
	const leastBandRows = 24
	k := &d.kernels.Int8
	cut := blocking{min(2, len(d.scratch), op.X.Rows/leastBandRows), k.Rows, leastMultiple(k.Cols, quant.Block), op.X.Cols}
	if op.X.Rows < leastBandRows { // A search's few beams stay together.
		cut.height *= max(kernel.Pieces(op.X.Rows, k.Rows), 1)
	}
	return cut
}

// linearToInt8 quantizes each block of the product for the next layer before it leaves the
// core's cache.
func (d *backend) linearToInt8(op *device.Linear, p *product, out *quantized) {
	d.eachBlock(view(op.Dst), d.int8Blocking(op), func(s *scratch, block grid, top, left int) {
		part := grid{grow(&s.panels, block.rows*block.cols), block.rows, block.cols, block.cols, 1}
		d.multiplyInt8(s, p, part, top, left)
		d.quantizeColumns(out, part, top, left, op.GELU)
	})
}

// quantizeColumns rounds part of a matrix, whose rows are whole blocks with no gaps between
// them, into its place in q. It takes a few rows at a time, which stay in the first cache.
func (d *backend) quantizeColumns(q *quantized, part grid, top, left int, gelu bool) {
	const step = 8
	for from := 0; from < part.rows; from += step {
		end := min(from+step, part.rows)
		values := part.values[from*part.cols : end*part.cols]
		if gelu {
			d.kernels.GELU(values, values)
		}
		d.kernels.Rotate(values, values)
		for r := from; r < end; r++ {
			d.quantizeRow(q, top+r, left/quant.Block, part.row(r))
		}
	}
}

func leastMultiple(a, b int) int {
	multiple := a
	for multiple%b != 0 {
		multiple += a
	}
	return multiple
}

// multiplyInt8 sets or adds to dst the part of a product whose corner, at top and left,
// is that of a tile.
func (d *backend) multiplyInt8(s *scratch, p *product, dst grid, top, left int) {
	k, t := &d.kernels.Int8, &s.int8Tile
	panels, size := p.w.panels, k.PanelBytes(p.x.across*quant.Block)
	blocks, strands := p.x.blocks[top*p.x.across:], p.x.strands[top*p.x.across:]
	bias := grow(&s.values, kernel.Pieces(dst.cols, k.Cols)*k.Cols)
	clear(bias)
	if p.bias != nil {
		copy(bias, p.bias[left:])
	}
	whole := dst.rows / k.Rows
	step := size / (max(whole, 1) * p.x.across) // so that the tiles fetch the next panel between them
	t.Blocks, t.Accumulate = p.x.across, p.accumulate
	for c, at := 0, left/k.Cols*size; c < dst.cols; c, at = c+k.Cols, at+size {
		t.W, t.Scales, t.Bias = &panels[at], &p.w.scales[left+c], &bias[c]
		t.Prefetch, t.PrefetchStep = &panels[min(at+size, len(panels)-1)], step
		r, inside := 0, c+k.Cols <= dst.cols
		if whole > 0 && inside {
			t.A, t.Strands, t.Tiles, t.Dst, t.Stride = &blocks[0], &strands[0], whole, &dst.values[c], dst.rowStep
			k.Run(t)
			r, t.PrefetchStep = whole*k.Rows, 0
		}
		for t.Tiles = 1; r < dst.rows; r += k.Rows {
			first := r * t.Blocks
			if rest := dst.rows - r; rest <= 2 && k.RunRow != nil && inside {
				for i := range rest {
					t.A, t.Strands, t.Dst = &blocks[first+i], &strands[first+i], &dst.values[(r+i)*dst.rowStep+c]
					k.RunRow(t)
				}
				continue
			}
			d.atEdge(s, &dst, r, c, k.Rows, k.Cols, p.accumulate, func(tile *float32) {
				t.A, t.Strands, t.Dst, t.Stride = &blocks[first], &strands[first], tile, k.Cols
				k.Run(t)
			})
		}
	}
}
