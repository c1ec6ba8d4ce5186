package cpu

import (
	"unsafe"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// quantized is a matrix of activations in int8, laid out as [tile][block][row]. Rows
// that only fill the last tile may hold anything, and their results are dropped.
type quantized struct {
	blocks  []kernel.Block
	strands []kernel.Strands // beside blocks
	across  int              // the blocks in a row
}

// blockCount returns how many blocks a matrix takes, in all and in one row.
func (d *backend) blockCount(m device.Matrix) (all, across int) {
	rows := d.kernels.Int8.Rows
	across = kernel.Pieces(m.Cols, quant.Block)
	return kernel.Pieces(m.Rows, rows) * rows * across, across
}

// keptInt8 returns the blocks in a matrix's own memory, if this device keeps it in the
// format [device.Int8Blocks].
func (d *backend) keptInt8(m device.Matrix) (q quantized, ok bool) {
	const blockValues = int(unsafe.Sizeof(kernel.Block{})) / 4
	const strandValues = int(unsafe.Sizeof(kernel.Strands{})) / 4
	n, across := d.blockCount(m)
	fits := n > 0 && n*(blockValues+strandValues) <= m.Rows*m.Cols
	if m.Format != device.Int8Blocks || m.Cols%quant.Block != 0 || m.Stride != m.Cols || !fits {
		return q, false
	}
	memory := plain.Values(m)
	return quantized{
		blocks:  unsafe.Slice((*kernel.Block)(unsafe.Pointer(&memory[0])), n),
		strands: unsafe.Slice((*kernel.Strands)(unsafe.Pointer(&memory[n*blockValues])), n),
		across:  across,
	}, true
}

// quantize normalizes, rotates and quantizes x. The result is good until the op ends.
func (d *backend) quantize(x device.Matrix, norm device.Norm) quantized {
	if q, ok := d.keptInt8(x); ok {
		return q
	}
	n, across := d.blockCount(x)
	if len(d.input.blocks) < n {
		d.input = quantized{blocks: make([]kernel.Block, n), strands: make([]kernel.Strands, n)}
	}
	d.input.across = across
	d.eachRow(x, func(s *scratch, r int) {
		in, row := plain.Row(x, r), grow(&s.values, x.Cols)
		if norm.Gain.Present() {
			d.kernels.Normalize(row, in, plain.Row(norm.Gain, 0), plain.Row(norm.Bias, 0), device.NormEpsilon)
			in = row
		}
		d.kernels.Rotate(row, in)
		d.quantizeRow(&d.input, r, 0, row)
	})
	return d.input
}

// quantizeRow rounds rotated values into row r of q, from a block on.
func (d *backend) quantizeRow(q *quantized, r, block int, values []float32) {
	k := &d.kernels.Int8
	first := (r/k.Rows*q.across+block)*k.Rows + r%k.Rows
	d.kernels.Quantize(q.blocks[first:], k.Rows, values, k.Range())
	k.Survey(q.strands[first:], q.blocks[first:], kernel.Pieces(len(values), quant.Block), k.Rows)
}
