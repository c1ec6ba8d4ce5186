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

// quantize normalizes, rotates and quantizes x into the first of some matrices. Each of the
// others gets the rounding errors of the one before. They are good until the op ends.
func (d *backend) quantize(dst []quantized, x device.Matrix, norm device.Norm) {
	n, across := d.blockCount(x)
	for i := range dst {
		if len(dst[i].blocks) < n {
			dst[i] = quantized{blocks: make([]kernel.Block, n), strands: make([]kernel.Strands, n)}
		}
		dst[i].across = across
	}
	d.eachRow(x, func(s *scratch, r int) {
		in, row := plain.Row(x, r), grow(&s.values, x.Cols)
		if norm.Gain.Present() {
			d.kernels.Normalize(row, in, plain.Row(norm.Gain, 0), plain.Row(norm.Bias, 0), device.NormEpsilon)
			in = row
		}
		d.kernels.Rotate(row, in)
		for i := range dst {
			for b := 0; i > 0 && b < across; b++ {
				block := &dst[i-1].blocks[d.blockAt(&dst[i-1], r, b)]
				quant.Subtract(row[b*quant.Block:min((b+1)*quant.Block, len(row))], block.Values[:], block.Scale)
			}
			d.quantizeRow(&dst[i], r, 0, row)
		}
	})
}

// blockAt returns the index of a block of row r.
func (d *backend) blockAt(q *quantized, r, block int) int {
	rows := d.kernels.Int8.Rows
	return (r/rows*q.across+block)*rows + r%rows
}

// quantizeRow rounds rotated values into row r of q, from a block on.
func (d *backend) quantizeRow(q *quantized, r, block int, values []float32) {
	k, first := &d.kernels.Int8, d.blockAt(q, r, block)
	d.kernels.Quantize(q.blocks[first:], k.Rows, values, k.Range())
	k.Survey(q.strands[first:], q.blocks[first:], kernel.Pieces(len(values), quant.Block), k.Rows)
}
