package picture

import (
	"fmt"
	"image"
)

// Luma returns a picture's brightness, upright and averaged down until neither side
// is over maxSide. It is for measuring: it takes a fraction of a [Resizer]'s time,
// and is not as smooth.
func Luma(src image.Image, maxSide int) (*image.Gray, error) {
	var o orientation
	if view, ok := src.(*oriented); ok {
		src, o = view.src, view.orientation
	}
	if err := checkSource(src); err != nil {
		return nil, fmt.Errorf("resize: %w", err)
	}
	const rowsPerBox = 3 // more would cost time and change little
	bounds := src.Bounds()
	long := max(bounds.Dx(), bounds.Dy(), maxSide)
	small := image.NewGray(image.Rect(0, 0, max(bounds.Dx()*maxSide/long, 1), max(bounds.Dy()*maxSide/long, 1)))
	rows := min(bounds.Dy(), rowsPerBox*small.Rect.Dy())
	var reader rowReader
	BoxFilter(small.Pix, small.Stride, image.Pt(bounds.Dx(), rows), func(y int) []byte {
		return reader.readLuma(src, bounds.Min.Y+(2*y+1)*bounds.Dy()/(2*rows))
	})
	if o == (orientation{}) {
		return small, nil
	}
	upright := image.NewGray((&oriented{small, o}).Bounds())
	for i := range upright.Pix {
		upright.Pix[i] = small.GrayAt(o.stored(i%upright.Stride, i/upright.Stride, upright.Rect.Max)).Y
	}
	return upright, nil
}

// readLuma returns the brightness of row y of src. It is valid until the next call.
func (r *rowReader) readLuma(src image.Image, y int) []byte {
	switch m := src.(type) {
	case *image.YCbCr:
		return m.Y[m.YOffset(m.Rect.Min.X, y):]
	case *image.Gray:
		return m.Pix[m.PixOffset(m.Rect.Min.X, y):]
	case *Raw:
		if m.hasChroma() {
			r.luma = sized(r.luma, m.Width)
			samples, step := m.luma(y)
			samples = gather(r.luma, samples, step)
			if !m.Limited {
				return samples
			}
			for x := range r.luma {
				r.luma[x] = fullLuma[samples[x]]
			}
			return r.luma
		}
	}
	row := r.read(src, y)
	r.luma = sized(r.luma, len(row))
	for x, p := range row {
		r.luma[x] = byte((77*(p.redBlue>>32) + 150*p.green + 29*(p.redBlue&0xff)) >> 8)
	}
	return r.luma
}

// BoxFilter sets each sample of dst, a plane of the given width, to the mean of its
// box in a plane that is no smaller, whose size and rows are given.
func BoxFilter(dst []byte, width int, size image.Point, row func(y int) []byte) {
	// After each band of rows is added up, sums[x] is that of its columns before x.
	height, sums := len(dst)/width, make([]uint32, size.X+1)
	edges := make([]int, width+1)
	for x := range edges {
		edges[x] = x * size.X / width
	}
	for y := range height {
		top, bottom := y*size.Y/height, (y+1)*size.Y/height
		clear(sums)
		for from := top; from < bottom; from++ {
			var running uint32
			after := sums[1:]
			for x, v := range row(from)[:len(after)] {
				running += uint32(v)
				after[x] += running
			}
		}
		out := dst[y*width:][:width]
		for x := range out {
			left, right := edges[x], edges[x+1]
			count := uint32((right - left) * (bottom - top))
			out[x] = byte((sums[right] - sums[left] + count/2) / count)
		}
	}
}
