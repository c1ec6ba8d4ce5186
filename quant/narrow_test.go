package quant

import (
	"math"
	"testing"
)

func TestNarrowingRoundsEveryWeightToTheNearest(t *testing.T) {
	m := Matrix{Rows: 1, Cols: 2*FullRange + 1, Scales: []float32{3}}
	for w := -FullRange; w <= FullRange; w++ {
		m.Values = append(m.Values, int8(w))
	}
	narrow := m.Narrow()
	step := float64(narrow.Scales[0])
	for i, w := range narrow.Values {
		if off := math.Abs(float64(w)*step - 3*float64(m.Values[i])); off >= step/2 || w != -narrow.Values[m.Cols-1-i] {
			t.Errorf("%d becomes %d steps of %g", m.Values[i], w, step)
		}
	}
	if largest := narrow.Values[m.Cols-1]; largest != NarrowWeights {
		t.Errorf("the largest weight becomes %d", largest)
	}
}
