package quant

// A processor with no instruction for the inner product of bytes adds their products in
// 16 bits. It is a quarter faster if the sum of an activation and a weight fits in a
// byte, and the sum of 64 products nearly always in 16 bits. These ranges allow both.
const (
	// NarrowRange is the largest magnitude of an activation there.
	NarrowRange = 36
	// NarrowWeights is that of a weight: [FullRange] times NarrowRatio.
	NarrowWeights = 68
	// NarrowRatio is far from a half, which would round every other weight by the most.
	NarrowRatio = 137.0 / 256
)

// Narrow returns a copy of m that is rounded again, to [NarrowWeights].
func (m Matrix) Narrow() Matrix {
	narrow := Matrix{Rows: m.Rows, Cols: m.Cols, Values: make([]int8, len(m.Values)), Scales: NarrowScales(m.Scales)}
	for i, v := range m.Values {
		narrow.Values[i] = int8((int(v)*(NarrowRatio*256) + 128) >> 8)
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
