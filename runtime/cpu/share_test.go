package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// A resumed training, and a caption, must not depend on the machine's cores.
func TestALayerGivesTheSameBitsOnAnyNumberOfThreads(t *testing.T) {
	results := func(threads int) (all []float32) {
		dev, err := New(Options{Threads: threads})
		if err != nil {
			t.Fatal(err)
		}
		defer dev.Close() //nolint:errcheck // It only frees memory.
		random := rand.New(rand.NewPCG(1, 2))
		noise := func(rows, cols int) device.Matrix {
			values := make([]float32, rows*cols)
			for i := range values {
				values[i] = random.Float32() - 0.5
			}
			return plain.Wrap(values, rows, cols)
		}
		for _, rows := range []int{1, 5, 23, 50, 197} {
			in, out := 1+random.IntN(200), 1+random.IntN(500)
			w := noise(out, in)
			for _, weights := range []device.Weights{{Float: w}, dev.NewWeights(quant.QuantizeRows(plain.Values(w), out, in))} {
				op := device.Linear{Dst: noise(rows, out), X: noise(rows, in), Weights: weights, Bias: noise(1, out), GELU: true}
				dev.Linear(op)
				all = append(all, plain.Values(op.Dst)...)
			}
		}
		return all
	}
	want := results(1)
	for _, threads := range []int{2, 7} {
		if !slices.Equal(results(threads), want) {
			t.Errorf("%d threads give other results than one", threads)
		}
	}
}
