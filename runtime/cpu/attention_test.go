package cpu

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// Values that are all at the end of their range give the largest sums. Every number of keys
// up to two panels pairs them differently.
func TestAttentionIn16BitsHoldsAtAnyScaleAndLength(t *testing.T) {
	const width, queries = device.HalfHeadWidth, 5
	dev, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() })
	random := rand.New(rand.NewPCG(1, 2))
	for keys := 1; keys <= 70; keys++ {
		size := []float32{0, 1e-20, 1, 1e20}[random.IntN(4)]
		fill := func(rows int, scale float32) device.Matrix {
			values := slices.Repeat([]float32{scale}, rows*width)
			for i := 0; i < len(values) && keys%3 > 0; i++ {
				values[i] *= 2*random.Float32() - 1
			}
			return plain.Wrap(values, rows, width).As(device.HalfHeads)
		}
		op := device.Attention{Dst: fill(queries, 1), Q: fill(queries, 1e3), K: fill(keys, 2e-3), V: fill(keys, size), Heads: 1}
		dev.Attend(device.Attention{Dst: op.Dst.Slice(0, 0), Q: op.Q.Slice(0, 0), K: op.K, V: op.V, Heads: 1})
		dev.Attend(op)
		got := slices.Clone(plain.Values(op.Dst))
		plain.New(quant.FullRange).Attend(op)
		for i, want := range plain.Values(op.Dst) {
			// Each key's weight may be off by half a step, and all the same way.
			if off := math.Abs(float64(got[i] - want)); !(off <= (0x1p-11+float64(keys)/2/valueRange)*float64(size)) {
				t.Fatalf("%d keys of size %g: value %d is %g, want %g", keys, size, i, got[i], want)
			}
		}
	}
}
