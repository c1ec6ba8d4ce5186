package plain

import (
	"math"
	"slices"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/device"
)

// Gather implements [device.Device].
func (Device) Gather(dst, table device.Matrix, rows device.Indices, scale float32) {
	for r := range dst.Rows {
		out := Row(dst, r)
		for c, v := range Row(table, int(Ints(rows)[r])) {
			out[c] = scale * v
		}
	}
}

// Normalize implements [device.Device].
func (Device) Normalize(dst, x device.Matrix, norm device.Norm) {
	gain, bias := Row(norm.Gain, 0), Row(norm.Bias, 0)
	for r := range x.Rows {
		in, out := Row(x, r), Row(dst, r)
		mean, inverse := moments(in)
		for c, v := range in {
			out[c] = float32((float64(v)-mean)*inverse)*gain[c] + bias[c]
		}
	}
}

// moments returns the mean of x and the reciprocal of its standard deviation.
func moments(x []float32) (mean, inverse float64) {
	for _, v := range x {
		mean += float64(v)
	}
	mean /= float64(len(x))
	var squares float64
	for _, v := range x {
		squares += (float64(v) - mean) * (float64(v) - mean)
	}
	return mean, 1 / math.Sqrt(squares/float64(len(x))+device.NormEpsilon)
}

// Softmax implements [device.Device].
func (Device) Softmax(x device.Matrix) {
	for r := range x.Rows {
		softmax(Row(x, r))
	}
}

func softmax(x []float32) {
	peak := slices.Max(x)
	var sum float64
	for _, v := range x {
		sum += math.Exp(float64(v - peak))
	}
	for i, v := range x {
		x[i] = float32(math.Exp(float64(v-peak)) / sum)
	}
}

// MatMul implements [device.Device].
func (Device) MatMul(op device.MatMul) {
	a, b := element(op.A, op.TransposeA), element(op.B, op.TransposeB)
	for r := range op.Dst.Rows {
		out := Row(op.Dst, r)
		if !op.Accumulate {
			clear(out)
		}
		for c := range out {
			var sum float64
			for k := range op.Depth() {
				sum += a(r, k) * b(k, c)
			}
			out[c] += op.Scale * float32(sum)
		}
	}
}

// element returns a reader of m or of its transpose.
func element(m device.Matrix, transpose bool) func(r, c int) float64 {
	values := Values(m)
	if transpose {
		return func(r, c int) float64 { return float64(values[c*m.Stride+r]) }
	}
	return func(r, c int) float64 { return float64(values[r*m.Stride+c]) }
}

// Linear implements [device.Device].
func (d Device) Linear(op device.Linear) {
	x, y := op.X, d.NewMatrix(op.Dst.Rows, op.Dst.Cols)
	if op.Norm.Gain.Present() {
		x = d.NewMatrix(x.Rows, x.Cols)
		d.Normalize(x, op.X, op.Norm)
	}
	if w, ok := op.Weights.Int8.(*quant.Matrix); ok {
		passes := 1
		if op.Precise && d.activationRange < quant.FullRange {
			passes = 2
		}
		d.multiplyInt8(y, x, w, passes)
	} else {
		d.MatMul(device.MatMul{Dst: y, A: x, B: op.Weights.Float, TransposeB: true, Scale: 1})
	}
	for r := range y.Rows {
		for c, v := range Row(y, r) {
			if op.Bias.Present() {
				v += Row(op.Bias, 0)[c]
			}
			if op.GELU {
				v = gelu(v)
			}
			if op.Residual.Present() {
				v += Row(op.Residual, r)[c]
			}
			Row(op.Dst, r)[c] = v
		}
	}
}

// multiplyInt8 adds x × wᵀ to dst. Within a block the arithmetic is exact. Each pass takes what
// the last one has left of x.
func (d Device) multiplyInt8(dst, x device.Matrix, w *quant.Matrix, passes int) {
	for r := range x.Rows {
		out, row := Row(dst, r), make([]float32, x.Cols)
		quant.Rotate(row, Row(x, r))
		for k := 0; k < w.Cols; k += quant.Block {
			block := make([]int8, min(quant.Block, w.Cols-k))
			for range passes {
				scale := quant.Quantize(block, row[k:k+len(block)], d.activationRange)
				quant.Subtract(row[k:k+len(block)], block, scale)
				for c := range out {
					out[c] += w.Scales[c] * scale * float32(quant.Dot(block, w.Values[c*w.Cols+k:]))
				}
			}
		}
	}
}

// The constants of GELU(x) = x/2 × (1 + tanh(geluScale × (x + geluCubic x³))).
const (
	geluScale = math.Sqrt2 / math.SqrtPi
	geluCubic = 0.044715
)

func gelu(v float32) float32 {
	x := float64(v)
	return float32(x / 2 * (1 + math.Tanh(geluScale*(x+geluCubic*x*x*x))))
}

func dot(a, b []float32) float32 {
	var sum float64
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return float32(sum)
}

// addScaled adds scale × x to dst.
func addScaled(dst []float32, scale float32, x []float32) {
	for i, v := range x {
		dst[i] += scale * v
	}
}
