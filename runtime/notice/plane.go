package notice

import (
	"image"

	"github.com/jetcap/jetcap/camera/picture"
)

// shrink averages a plane down until neither side is over maxSide.
func shrink(luma *image.Gray, maxSide int) *image.Gray {
	small, _ := picture.Luma(luma, maxSide) // A plane that came from Luma has a valid size.
	return small
}

func transpose(luma *image.Gray) *image.Gray {
	turned := image.NewGray(image.Rect(0, 0, luma.Rect.Dy(), luma.Rect.Dx()))
	for y := range luma.Rect.Dy() {
		for x, v := range row(luma, luma.Rect, y) {
			turned.Pix[x*turned.Stride+y] = v
		}
	}
	return turned
}

// row returns the part of row y that is within a box.
func row(luma *image.Gray, box image.Rectangle, y int) []byte {
	return luma.Pix[luma.PixOffset(box.Min.X, y):][:box.Dx()]
}

// distance has no branch, which a picture's noise would mislead.
func distance(a, b byte) int {
	difference := int(a) - int(b)
	sign := difference >> 8
	return (difference ^ sign) - sign
}

type histogram struct {
	counts [256]int
	total  int
}

func histogramOf(luma *image.Gray, box image.Rectangle) (h histogram) {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for _, v := range row(luma, box, y) {
			h.add(v)
		}
	}
	return h
}

func (h *histogram) add(level byte) {
	h.counts[level]++
	h.total++
}

// addDistances adds that of each level in a from the one in its place in b.
func (h *histogram) addDistances(a, b []byte) {
	b = b[:len(a)]
	for i, level := range a {
		h.counts[byte(distance(level, b[i]))]++
	}
	h.total += len(a)
}

// quantile returns the level that a share of the samples, from 0 to 1, do not exceed.
func (h *histogram) quantile(share float64) int {
	left := min(int(share*float64(h.total)), h.total-1)
	for level, count := range h.counts {
		left -= count
		if left < 0 {
			return level
		}
	}
	return 0
}
