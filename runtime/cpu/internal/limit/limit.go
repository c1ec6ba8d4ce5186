// Package limit measures how fast a processor can run the instructions of each int8 kernel,
// on registers alone, and holds the kernel and the dense layers to that.
package limit

// Loop repeats the instructions of an inner product.
type Loop struct {
	Name string
	MACs int // in each turn
	// Run takes at least one turn, with operands of 1. Unless its sums overflow, their total
	// is the number of multiply-adds.
	Run func(turns int, total *int32)
}
