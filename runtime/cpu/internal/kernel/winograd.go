package kernel

import (
	"unsafe"

	"github.com/jetcap/jetcap/quant"
)

// Winograd lets a kernel without a dot-product instruction halve its multiplications, and
// still give the exact sums. Winograd's inner product (1968) takes two terms in one:
//
//	a₀w₀ + a₁w₁ = (a₀ + w₁)(a₁ + w₀) − a₀a₁ − w₀w₁
//
// One correction depends only on the activations and the other only on the weights, so each
// is summed once for a block. The factors must fit in bytes, so the weights are those of
// quant.Matrix.Narrow, and the activations are narrow too.
type Winograd struct {
	activations int // their largest magnitude
	// recordBytes is what each block of a panel needs besides its weights. The records come first.
	recordBytes int
	// prepare narrows a panel's weights, and fills its records.
	prepare func(weights, records []byte)
	// survey finds the corrections of n blocks, at least one, that are stride blocks apart.
	survey func(dst *Strands, first *Block, n, stride int)
}

// Range returns the largest activation that the kernel multiplies exactly.
func (k *Int8Kernel) Range() int {
	if k.Winograd != nil {
		return k.Winograd.activations
	}
	return quant.FullRange
}

// Survey readies n blocks, every stride-th from the first on, for a kernel with [Winograd].
// It may write to the same places of dst.
func (k *Int8Kernel) Survey(dst []Strands, blocks []Block, n, stride int) {
	if k.Winograd != nil && n > 0 {
		_, _ = dst[(n-1)*stride], blocks[(n-1)*stride]
		k.Winograd.survey(&dst[0], &blocks[0], n, stride)
	}
}

// Strands describes the two strands of a [Block], for the AVX2 kernel. A strand is every other
// pair of values: the 64 whose products meet in one 16-bit lane.
type Strands struct {
	Starts  [2]int16 // the activations' corrections, modulo 2¹⁶
	Squares int32    // the larger sum of squares, or the largest uint16 if that is less
}

// records views memory, which is not empty, as a slice of another type.
func records[T any](memory []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), len(memory)/int(unsafe.Sizeof(*new(T))))
}
