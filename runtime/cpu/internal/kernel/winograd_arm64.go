package kernel

import (
	"unsafe"

	"github.com/jetcap/jetcap/quant"
)

// The NEON kernel pairs each 16 values with the next 16. It widens every two multiplications,
// so activations may take all the room that weights leave in a byte. Their correction replaces
// a block's Offset.
var winogradNEON = &Winograd{quant.FullRange - quant.NarrowWeights, int(unsafe.Sizeof(corrections{})), preparePairs, surveyPairs}

// corrections are those of one block of a panel, for each column.
type corrections [8]int32

func correction(first, second *[16]int8) (sum int32) {
	for i, v := range first {
		sum -= int32(v) * int32(second[i])
	}
	return sum
}

func preparePairs(panel, memory []byte) {
	const columns = len(corrections{})
	weights, blocks := records[int8](panel), records[corrections](memory)
	for i, w := range weights {
		weights[i] = quant.Narrow(w)
	}
	steps := records[[2][columns][16]int8](panel)
	for i := range steps {
		for c := range columns {
			blocks[i*32/quant.Block][c] += correction(&steps[i][0][c], &steps[i][1][c])
		}
	}
}

func surveyPairs(_ *Strands, first *Block, n, stride int) {
	blocks := unsafe.Slice(first, (n-1)*stride+1)
	for i := range n {
		block := &blocks[i*stride]
		block.Offset = 0
		for from := 0; from < quant.Block; from += 32 {
			block.Offset += correction((*[16]int8)(block.Values[from:]), (*[16]int8)(block.Values[from+16:]))
		}
	}
}
