package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/jetcap/jetcap/quant"
)

const vectorTrials = 100

// length goes through every short length, and then picks long ones, half of
// them whole vectors.
func (x *trial) length() int {
	if x.seed <= 3*Lanes {
		return x.seed
	}
	return Lanes*x.IntN(50) + pick(x, 0, x.IntN(Lanes))
}

// both runs f on the set and on [Portable], each with its own copy of start.
func (x *trial) both(start []float32, f func(s *Set, out []float32)) (got, want []float32) {
	got, want = x.guarded(start), slices.Clone(start)
	f(x.set, got)
	f(Portable, want)
	return got, want
}

func TestSelfCheckCasesAtEveryLength(t *testing.T) {
	forAll(t, vectorTrials, func(x *trial) {
		n := max(x.length(), 1)
		start, a, b := noise(x.Rand, n), x.noise(n, 1), x.noise(n, 1)
		for _, c := range vectorCases {
			got, want := x.both(start, func(s *Set, out []float32) { c.run(s, out, a, b) })
			x.near(c.name, got, want, 1)
		}
	})
}

func TestTranspose(t *testing.T) {
	forAll(t, vectorTrials, func(x *trial) {
		rows, cols := 1+x.IntN(32), 1+x.IntN(70)
		width, stride := rows+pick(x, 0, x.IntN(9)), cols+pick(x, 0, 3)
		src, got, want := x.noise((rows-1)*stride+cols, 1), x.noise(cols*width, 1), make([]float32, cols*width)
		for i := range rows * cols {
			want[i%cols*width+i/cols] = src[i/cols*stride+i%cols]
		}
		x.set.Transpose(got, width, src, stride, rows, cols)
		x.same("value", got, want)
	})
}

func TestEmptyVectorsAreLeftAlone(t *testing.T) {
	forAll(t, 1, func(x *trial) {
		s, none := x.set, x.guarded(nil)
		s.AddScaled(none, none, 2)
		s.Multiply(none, none)
		s.GELU(none, none)
		s.GELUBackward(none, none)
		s.Normalize(none, none, none, none, 1)
		s.Adam(none, none, none, none, &AdamStep{})
		s.Rotate(none, none)
		s.Quantize(nil, 1, none, quant.FullRange)
		x.same("inner product", []float32{s.Dot(none, none)}, []float32{0})
	})
}

// Small probabilities count as much as large ones, and masked ones are zero.
func TestSoftmaxIsRelativelyAccurate(t *testing.T) {
	forAll(t, vectorTrials, func(x *trial) {
		scores := x.noise(max(x.length(), 1), pick[float32](x, 0, 1, 30, 1e30))
		x.sprinkle(scores, -math.MaxFloat32, float32(math.Inf(-1)))
		scores[x.IntN(len(scores))] = pick[float32](x, 0, -1e4, 50)
		scale := pick[float32](x, 0.125, 1, 3)
		got, want := x.both(scores, func(s *Set, out []float32) { s.Softmax(out, scale) })
		x.near("probability", got, want, 0)
	})
}

func TestGELUOfHugeValues(t *testing.T) {
	forAll(t, vectorTrials, func(x *trial) {
		in := x.noise(x.length(), 6)
		x.sprinkle(in, 0, 1e-40, 9, -9, 100, -100, 1e6, -1e6, 1e18, -1e18)
		got, want := x.both(noise(x.Rand, len(in)), func(s *Set, grad []float32) { s.GELUBackward(grad, in) })
		x.near("gradient", got, want, 1)

		x.sprinkle(in, math.MaxFloat32, -math.MaxFloat32)
		got, want = x.both(in, func(s *Set, out []float32) { s.GELU(out, out) })
		x.near("GELU", got, want, 1)
	})
}

func TestNormalizeWithOutliersOrNoVariance(t *testing.T) {
	forAll(t, vectorTrials, func(x *trial) {
		n := max(x.length(), 1)
		in, gain, bias := x.noise(n, pick[float32](x, 0, 1e-3, 1, 1e4)), x.noise(n, 1), x.noise(n, 1)
		in[x.IntN(n)] *= 500
		got, want := x.both(make([]float32, n), func(s *Set, out []float32) { s.Normalize(out, in, gain, bias, 1e-6) })
		x.near("value", got, want, 1)
	})
}

func TestAdamKeepsItsMoments(t *testing.T) {
	forAll(t, vectorTrials, func(x *trial) {
		n := x.length()
		step := &AdamStep{Beta1: 0.9, Gain1: 0.1, Beta2: 0.98, Gain2: 0.02, Keep: 0.99, Rate: 0.5, Eps: 1e-9}
		w, m, v := x.noise(n, 1), x.noise(n, 0), x.noise(n, 0)
		wantW, wantM, wantV := slices.Clone(w), slices.Clone(m), slices.Clone(v)
		for range 3 {
			g := x.noise(n, 1)
			x.sprinkle(g, 0)
			x.set.Adam(w, g, m, v, step)
			Portable.Adam(wantW, g, wantM, wantV, step)
		}
		x.near("weight", w, wantW, 1)
		x.near("first moment", m, wantM, 0.1)
		x.near("second moment", v, wantV, 0)
	})
}

// Training finds out that it has diverged by its NaNs.
func TestDropoutKeepsNaNs(t *testing.T) {
	forAll(t, 1, func(x *trial) {
		values := slices.Repeat([]float32{float32(math.NaN())}, 100)
		x.set.Dropout(values, values, &Mask{Least: 1 << 23, Scale: 2})
		if i := slices.IndexFunc(values, func(v float32) bool { return !math.IsNaN(float64(v)) }); i >= 0 {
			x.Errorf("value %d is %g", i, values[i])
		}
	})
}

func TestRotateIsExact(t *testing.T) {
	forAll(t, vectorTrials, func(x *trial) {
		in := x.noise(quant.Turn*x.IntN(5)+pick(x, 0, x.IntN(quant.Turn)), pick[float32](x, 0, 1e-40, 1, 1e30))
		want := make([]float32, len(in))
		quant.Rotate(want, in)
		got := pick(x, in, x.noise(len(in), 1))
		x.set.Rotate(got, in)
		x.same("value", got, want)
	})
}

func TestQuantizeIsExact(t *testing.T) {
	forAll(t, 2*vectorTrials, func(x *trial) {
		limit, stride := pick(x, quant.FullRange, quant.NarrowRange), 1+x.IntN(7)
		in := x.guarded(make([]float32, quant.Block*(1+x.IntN(4))-pick(x, 0, x.IntN(quant.Block))))
		unwritten := Block{Values: [quant.Block]int8{0: -128, quant.Block - 1: -128}, Scale: -1, Offset: 1}
		want := slices.Repeat([]Block{unwritten}, 1+Pieces(len(in), quant.Block)*stride+1)
		got, at := slices.Clone(want), 1
		for block := range slices.Chunk(in, quant.Block) {
			x.activations(block, float32(limit))
			quantizeBlock(&want[at], block, limit)
			at += stride
		}
		x.set.Quantize(got[1:], stride, in, limit)
		for i := range want {
			if got[i] != want[i] {
				x.Fatalf("seed %d: block %d is %v, want %v", x.seed, i, got[i], want[i])
			}
		}
	})
}

// activations fills a block with noise of any size, with a constant, whose sum
// is the largest, or with values that round from halfway.
func (x *trial) activations(block []float32, limit float32) {
	size := pick[float32](x, 0, 1e-40, quant.MinPeak, 1, -1, 1e37)
	switch x.IntN(3) {
	case 0:
		copy(block, x.noise(len(block), size))
	case 1:
		copy(block, slices.Repeat([]float32{size}, len(block)))
	default:
		for i := range block {
			block[i] = float32(x.IntN(2*int(limit))) - limit + 0.5
		}
		block[x.IntN(len(block))] = pick(x, limit, -limit)
	}
}
