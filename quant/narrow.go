package quant

// A processor with no instruction for the inner product of bytes is much faster if the sum
// of an activation and a weight fits in a byte. It narrows both.
const (
	// NarrowWeights is the largest magnitude of a weight there: [FullRange] times NarrowRatio.
	NarrowWeights = 72
	// NarrowRatio is well over a half, which would round every other weight by the most.
	NarrowRatio = 145.0 / 256
	// NarrowRange is that of an activation on AVX2, where the sum of 64 products should fit in
	// 16 bits too.
	NarrowRange = 36
)

// Narrow rounds a weight again, to [NarrowWeights].
func Narrow(w int8) int8 { return int8((int(w)*(NarrowRatio*256) + 128) >> 8) }

// Narrow returns a copy of m with narrow weights, which stands for nearly the same values.
func (m Matrix) Narrow() Matrix {
	narrow := Matrix{Rows: m.Rows, Cols: m.Cols, Values: make([]int8, len(m.Values)), Scales: NarrowScales(m.Scales)}
	for i, w := range m.Values {
		narrow.Values[i] = Narrow(w)
	}
	return narrow
}

// NarrowScales returns the scales that [Matrix.Narrow] makes of some.
func NarrowScales(scales []float32) []float32 {
	narrow := make([]float32, len(scales))
	for i, scale := range scales {
		narrow[i] = scale / NarrowRatio
	}
	return narrow
}
