package notice

import "image"

// Limits on a picture's sharpness.
const blurredSharpness, softSharpness = 0.2, 0.35

// sharpness is about 1 over the width in pixels of a picture's steepest edges, so it
// does not depend on their contrast, or on how much of the picture is in focus. Shake
// smears only one direction, so the worst direction counts.
func sharpness(luma *image.Gray, stamps []image.Rectangle) float64 {
	const (
		reach = 4 // pixels each side of an edge, across which its height is taken
		// The quantiles of the steepest edges, and of those of a small thing on a plain ground.
		steepest, fewSteepest = 0.997, 0.9997
		minContrast           = 16
	)
	plane := shrink(luma, side*2/3)
	inner, worst := plane.Rect.Inset(2*reach), 1.0
	// A camera's clock stays sharp whatever its lens does.
	for _, stamp := range stamps {
		top, bottom := stamp.Min.Y*plane.Rect.Dy()/luma.Rect.Dy(), stamp.Max.Y*plane.Rect.Dy()/luma.Rect.Dy()
		if bottom < plane.Rect.Dy()/3 {
			inner.Min.Y = max(inner.Min.Y, bottom+2*reach)
		} else if top > plane.Rect.Dy()*2/3 {
			inner.Max.Y = min(inner.Max.Y, top-2*reach)
		}
	}
	for _, step := range []int{1, plane.Stride, plane.Stride + 1, plane.Stride - 1} {
		var slopes, heights histogram
		for y := inner.Min.Y; y < inner.Max.Y; y++ {
			first, end := plane.PixOffset(inner.Min.X, y), plane.PixOffset(inner.Max.X, y)
			slopes.addDistances(plane.Pix[first:end], plane.Pix[first+step:])
			heights.addDistances(plane.Pix[first-reach*step:end-reach*step], plane.Pix[first+reach*step:])
		}
		share := steepest
		if 5*heights.quantile(0.95) < heights.quantile(fewSteepest) {
			share = fewSteepest
		}
		if height := heights.quantile(share); height >= minContrast {
			worst = min(worst, float64(slopes.quantile(share))/float64(height))
		}
	}
	return worst
}
