package kernel

import (
	"math"
	"unsafe"

	"github.com/jetcap/jetcap/quant"
)

// Winograd lets a kernel without a dot-product instruction halve its multiplications, and
// add in 16 bits, and still give the exact sums. Its weights are those of [quant.Matrix.Narrow].
//
// Winograd's inner product (1968) takes two terms in one multiplication:
//
//	a₀w₀ + a₁w₁ = (a₀ + w₁)(a₁ + w₀) − a₀a₁ − w₀w₁
//
// One correction depends only on the activations and the other only on the weights, so each
// is summed once and the accumulator starts from both. A constant added to w₁ makes the first
// factor unsigned, as the instruction wants, and goes into the corrections too.
//
// A strand is every other pair of values in a block: the 64 whose products meet in one
// 16-bit lane. The lane may wrap on the way, and is right in the end if the strand's true sum
// fits. By the Cauchy–Schwarz inequality it does if
//
//	Σ activation² × Σ weight² ≤ 32767²
//
// The kernel tests that for each block, and takes the usual, slower product where it fails.
// Rotated values are much like noise, and 93 blocks in 100 of the encoder pass.
type Winograd struct {
	// surveyBlocks surveys n blocks, at least one, that are stride blocks apart.
	surveyBlocks func(dst *Strands, first *Block, n, stride int)
	// preparePanel narrows a panel. It leaves each block's largest sum of squares in Room, or
	// [tooLarge] if some activations could make one multiplication saturate.
	preparePanel func(panel *byte, blocks int, dst *PanelStrands)
}

// tooLarge is where a sum of squares stops.
const tooLarge = math.MaxUint16

// Strands describes the two strands of a [Block].
type Strands struct {
	Starts  [2]int16 // the activations' corrections, modulo 2¹⁶
	Squares int32    // the larger sum of squares
}

// PanelStrands describes the strands of one block of a panel. They follow the panel's weights.
type PanelStrands struct {
	Starts [16][2]int16 // the weights' corrections, for each column
	Room   int32        // the largest [Strands.Squares] that passes the test
}

const panelStrandsBytes = int(unsafe.Sizeof(PanelStrands{}))

func panelStrands(memory []byte, blocks int) []PanelStrands {
	return unsafe.Slice((*PanelStrands)(unsafe.Pointer(&memory[:blocks*panelStrandsBytes][0])), blocks)
}

// prepare finishes a panel whose weights take size bytes.
func (k *Winograd) prepare(panel []byte, size, blocks int) {
	strands := panelStrands(panel[size:], blocks)
	k.preparePanel(&panel[0], blocks, &strands[0])
	for i := range strands {
		if room := &strands[i].Room; *room == tooLarge {
			*room = -1
		} else {
			*room = min(math.MaxInt16*math.MaxInt16/max(*room, 1), tooLarge-1)
		}
	}
}

// Range returns the largest activation that the kernel multiplies exactly.
func (k *Int8Kernel) Range() int {
	if k.Winograd != nil {
		return quant.NarrowRange
	}
	return quant.FullRange
}

// Survey describes n blocks, every stride-th from the first on, in the same places of
// dst. It does nothing for a kernel without [Winograd].
func (k *Int8Kernel) Survey(dst []Strands, blocks []Block, n, stride int) {
	if k.Winograd != nil && n > 0 {
		_, _ = dst[(n-1)*stride], blocks[(n-1)*stride]
		k.Winograd.surveyBlocks(&dst[0], &blocks[0], n, stride)
	}
}
