package opcases

import (
	"fmt"
	"slices"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/device"
)

// linearShapes are rows, outputs and inputs: a beam's few rows, ragged tiles,
// inputs that end inside a rotation or a block, and the encoder's depth.
var linearShapes = [][3]int{{1, 1, 1}, {4, 16, 128}, {5, 67, 100}, {9, 130, 200}, {23, 48, 768}, {115, 70, 300}, {3, 700, 3072}}

func linearCases() (cases []testCase) {
	for _, s := range linearShapes {
		rows, out, in := s[0], s[1], s[2]
		name := fmt.Sprintf("Linear/%dx%dx%d", rows, out, in)
		cases = append(cases,
			testCase{name + "/float", rounding, func(b *bench) {
				w := b.noise(out, in, unit(in))
				epilogues(b, device.Linear{X: b.noise(rows, in, 1), Norm: b.norm(in), Weights: device.Weights{Float: w}}, out)
			}},
			testCase{name + "/int8", rounding, func(b *bench) {
				w := b.int8Weights(out, in)
				epilogues(b, device.Linear{X: b.noise(rows, in, 1), Weights: w}, out)
			}},
			// A last digit of the norm can tip an activation's rounding, so the
			// fused op is held to the device's own two ops, and the difference
			// to zero.
			testCase{name + "/int8 with a norm", rounding, func(b *bench) {
				w, x, norm := b.int8Weights(out, in), b.noise(rows, in, 3), b.norm(in)
				normed, apart, fused := b.NewMatrix(rows, in), b.NewMatrix(rows, out), b.noise(rows, out, 1)
				b.Normalize(normed, x, norm)
				b.Linear(device.Linear{Dst: apart, X: normed, Weights: w})
				b.Linear(device.Linear{Dst: fused, X: x, Norm: norm, Weights: w})
				b.MatMul(device.MatMul{Dst: fused, A: b.identity(rows), B: apart, Scale: -1, Accumulate: true})
			}},
		)
	}
	for _, rows := range []int{1, 4, 9} {
		cases = append(cases, testCase{fmt.Sprint("Linear/precise/", rows), rounding, func(b *bench) {
			epilogues(b, device.Linear{X: b.noise(rows, 300, 1), Weights: b.int8Weights(67, 300), Precise: true}, 67)
		}})
	}
	for _, rows := range []int{7, 40} {
		cases = append(cases, testCase{fmt.Sprint("Linear/int8 accumulators/", rows), exact, func(b *bench) { exactSums(b, rows) }})
	}
	return append(cases, testCase{"Linear/every height", rounding, everyHeight})
}

// everyHeight has products of 3 to 14 bands of eight rows, each a few short, since a
// GPU has a path for each.
func everyHeight(b *bench) {
	const out, in = 64, 40
	for _, w := range []device.Weights{b.int8Weights(out, in), {Float: b.noise(out, in, unit(in))}} {
		for rows := 21; rows < 112; rows += 8 {
			b.Linear(device.Linear{Dst: b.noise(rows, out, 1), X: b.noise(rows, in, 1), Weights: w})
		}
	}
}

// epilogues runs op with each of the things that can follow the product.
func epilogues(b *bench, op device.Linear, out int) {
	rows := op.X.Rows
	for form := range 4 {
		op.Dst, op.Bias, op.GELU, op.Residual = b.noise(rows, out, 1), b.noise(1, out, 1), false, device.Matrix{}
		switch form {
		case 0:
			op.Bias = device.Matrix{}
		case 1:
			op.GELU = true
		case 2:
			op.Residual = b.noise(rows, out, 1)
		case 3:
			op.Residual = op.Dst
		}
		b.Linear(op)
	}
}

// exactSums makes every scale 1, so that the result is the int32 accumulator
// itself. The first rows are at the ends of their ranges, where a sum in 16 bits
// would saturate.
func exactSums(b *bench, rows int) {
	const out, in = 35, 3 * quant.Block
	fill := func(n, limit int) []float32 {
		x := values(n*in, func() float32 { return float32(b.random.IntN(2*limit+1) - limit) })
		for i := range x {
			if i < in || i%quant.Block == 0 {
				x[i] = float32(limit)
			} else if i < 2*in {
				x[i] = -float32(limit)
			}
		}
		return x
	}
	w := quant.Matrix{Rows: out, Cols: in, Scales: slices.Repeat([]float32{1}, out)}
	if b.ActivationRange() < quant.FullRange {
		w.Scales = slices.Repeat([]float32{quant.NarrowRatio}, out) // which narrowing makes 1
	}
	for _, v := range fill(out, quant.FullRange) {
		w.Values = append(w.Values, int8(v))
	}
	turned, x := fill(rows, b.ActivationRange()), b.noise(rows, in, 1)
	quant.Rotate(turned, turned) // so that the op's own rotation gives the integers back
	b.Upload(x, turned)
	b.Linear(device.Linear{Dst: b.noise(rows, out, 1), X: x, Weights: b.NewWeights(w)})
}
