package kernel

import "unsafe"

// Rows is some rows of a matrix, each as long as the vector that it meets.
type Rows struct {
	Values []float32
	Stride int
	List   []int // at least one
}

// listedKernel takes count rows of len(x) values, each with a weight.
type listedKernel func(x []float32, weights, first *float32, stride int, list *int, count int)

// overRows runs one of a set's listed kernels, and then the narrower sets' on the columns that are left.
func (k *vector) overRows(choose func(*vector) listedKernel, x, weights []float32, rows Rows) {
	for _, r := range rows.List {
		_ = rows.Values[r*rows.Stride:][:len(x)]
	}
	weights = weights[:len(rows.List)]
	for done := 0; done < len(x); k = k.narrower {
		n := k.whole(x[done:])
		choose(k)(x[done:done+n], &weights[0], &rows.Values[done], rows.Stride, &rows.List[0], len(weights))
		done += n
	}
}

// Dots adds to each of sums the inner product of x and its row.
func (k *vector) Dots(sums, x []float32, rows Rows) {
	k.overRows(func(k *vector) listedKernel { return k.dots }, x, sums, rows)
}

// Combine adds to dst each row times its weight.
func (k *vector) Combine(dst, weights []float32, rows Rows) {
	k.overRows(func(k *vector) listedKernel { return k.combine }, dst, weights, rows)
}

// Spread adds to each row x times its weight.
func (k *vector) Spread(rows Rows, weights, x []float32) {
	k.overRows(func(k *vector) listedKernel { return k.spread }, x, weights, rows)
}

// listedGo makes a portable kernel of what it does with one row.
func listedGo(f func(x, row []float32, weight *float32)) listedKernel {
	return func(x []float32, weights, first *float32, stride int, list *int, count int) {
		for i, r := range unsafe.Slice(list, count) {
			f(x, unsafe.Slice(first, r*stride+len(x))[r*stride:], &unsafe.Slice(weights, count)[i])
		}
	}
}

var (
	dotsGo    = listedGo(func(x, row []float32, sum *float32) { *sum += dotGo(x, row) })
	combineGo = listedGo(func(x, row []float32, weight *float32) { addScaledGo(x, row, *weight) })
	spreadGo  = listedGo(func(x, row []float32, weight *float32) { addScaledGo(row, x, *weight) })
)

// CopyRows copies rows×cols values, of at least one row, between matrices whose rows start so far apart.
func (k *vector) CopyRows(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	dst, src = dst[:(rows-1)*dstStride+cols], src[:(rows-1)*srcStride+cols]
	for done := 0; done < cols; k = k.narrower {
		n := (cols - done) & -k.lanes
		k.copyRows(&dst[done], dstStride, &src[done], srcStride, rows, n)
		done += n
	}
}

func copyRowsGo(dst *float32, dstStride int, src *float32, srcStride, rows, cols int) {
	to, from := unsafe.Slice(dst, (rows-1)*dstStride+cols), unsafe.Slice(src, (rows-1)*srcStride+cols)
	for r := range rows {
		copy(to[r*dstStride:][:cols], from[r*srcStride:])
	}
}
