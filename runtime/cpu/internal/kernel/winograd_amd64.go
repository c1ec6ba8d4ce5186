package kernel

import (
	"math"
	"unsafe"

	"github.com/jetcap/jetcap/quant"
)

// The AVX2 kernel adds a constant to w₁, since its instruction wants one factor unsigned. That
// goes into the corrections too, and its accumulators start from both.
//
// It adds a whole block in 16 bits. A lane may wrap on the way, and is right in the end if
// the true sum of its strand fits. By the Cauchy–Schwarz inequality it does if
//
//	Σ activation² × Σ weight² ≤ 32767²
//
// The kernel tests that for each block, and takes the usual, slower product where it fails.
// Rotated values are much like noise, so few blocks do.
var winogradAVX2 = &Winograd{quant.NarrowRange, int(unsafe.Sizeof(PanelStrands{})), prepareStrands, surveyBlocksAVX2}

// PanelStrands describes the strands of one block of a panel.
type PanelStrands struct {
	Starts [16][2]int16 // the weights' corrections, for each column
	Room   int32        // the largest [Strands.Squares] that passes the test
}

func prepareStrands(weights, memory []byte) {
	// The kernel leaves the largest sum of squares in Room. It is tooLarge if it does not fit,
	// or if some activations could make one multiplication saturate.
	const tooLarge = math.MaxUint16
	strands := records[PanelStrands](memory)
	preparePanelAVX2(&weights[0], len(strands), &strands[0])
	for i := range strands {
		if room := &strands[i].Room; *room == tooLarge {
			*room = -1
		} else {
			*room = min(math.MaxInt16*math.MaxInt16/max(*room, 1), tooLarge-1)
		}
	}
}
