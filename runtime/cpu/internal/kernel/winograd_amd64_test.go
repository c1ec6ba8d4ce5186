package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/jetcap/jetcap/quant"
)

// Otherwise the sums would be right, but slow.
func TestNoiseIsAddedIn16Bits(t *testing.T) {
	if !slices.Contains(Supported(), avx2) {
		t.Skip("needs AVX2")
	}
	const blocks, depth = 100, 100 * quant.Block
	k, random := &avx2.Int8, rand.New(rand.NewPCG(1, 2))
	a, strands := make([]Block, blocks), make([]Strands, blocks)
	avx2.Quantize(a, 1, noise(random, depth), k.Range())
	k.Survey(strands, a, blocks, 1)
	panel := Aligned[byte](k.PanelBytes(depth))
	k.Pack(panel, quant.QuantizeRows(noise(random, k.Cols*depth), k.Cols, depth), 0)
	failed := 0
	for b, columns := range records[PanelStrands](panel)[:blocks] {
		if strands[b].Squares > columns.Room {
			failed++
		}
	}
	if failed > 2 {
		t.Errorf("%d blocks in %d fail the test", failed, blocks)
	}
}
