package cpu

import (
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// Linear implements [device.Device].
func (d *backend) Linear(op device.Linear) {
	if op.Residual.Present() && op.Residual != op.Dst {
		d.eachRow(op.Dst, func(_ *scratch, r int) { copy(plain.Row(op.Dst, r), plain.Row(op.Residual, r)) })
	}
	if w, ok := op.Weights.Int8.(*packedWeights); ok {
		d.linearInt8(&op, w)
		return
	}
	d.linearFloat(&op)
	if op.GELU {
		d.GELU(op.Dst, op.Dst)
	}
}

func (d *backend) linearFloat(op *device.Linear) {
	x := op.X
	if op.Norm.Gain.Present() {
		x = d.temporary(x.Rows, x.Cols)
		d.Normalize(x, op.X, op.Norm)
	}
	var addBias epilogue
	if op.Bias.Present() {
		bias := plain.Row(op.Bias, 0)
		addBias = func(part []float32, _, left int) { d.kernels.AddScaled(part, bias[left:], 1) }
	}
	d.matMul(&device.MatMul{Dst: op.Dst, A: x, B: op.Weights.Float, TransposeB: true, Scale: 1, Accumulate: op.Residual.Present()}, addBias)
}

// temporary returns a matrix that is good until the op ends.
func (d *backend) temporary(rows, cols int) device.Matrix {
	if n := rows * cols; d.spare.Cols < n {
		d.spare = plain.Wrap(kernel.Aligned[float32](n), 1, n) // on the heap, which takes the old one back
	}
	return d.spare.Reshape(rows, cols)
}
