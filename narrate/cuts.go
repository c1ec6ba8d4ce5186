package narrate

import (
	"image"
	"math"
	"time"

	"github.com/jetcap/jetcap/camera/picture"
)

const (
	thumbnailSide = 16
	// minDistance is the least distance between thumbnails that is not noise.
	minDistance = 4
	// A cut moves the picture this many times as far as the step before it did.
	cutRatio = 3
	// lookEvery is how often a picture that moves without a cut is encoded.
	lookEvery = time.Second
)

// thumbnail is a picture in RGB, too small to show noise or compression.
type thumbnail [3 * thumbnailSide * thumbnailSide]byte

// distance returns the root mean square difference, in levels of 255.
func (t *thumbnail) distance(other *thumbnail) float64 {
	sum := 0
	for i := range t {
		d := int(t[i]) - int(other[i])
		sum += d * d
	}
	return math.Sqrt(float64(sum) / float64(len(t)))
}

// cutGate picks the frames of a video that are worth the encoder's time. It looks
// for cuts, which a [glimpse] would miss where only the exposure changes.
type cutGate struct {
	resizer          picture.Resizer
	started          bool
	previous, passed thumbnail
	passedAt         time.Duration
	step             float64 // the distance to previous from the frame before it
}

// pass reports whether a frame is the first, or differs from the last to pass
// and either follows a cut or is lookEvery later.
func (g *cutGate) pass(img image.Image, at time.Duration) (bool, error) {
	var now thumbnail
	if err := g.resizer.Resize(now[:], thumbnailSide, thumbnailSide, img); err != nil {
		return false, err
	}
	if !g.started {
		g.started, g.previous, g.passed, g.passedAt = true, now, now, at
		return true, nil
	}
	step := now.distance(&g.previous)
	cut := step > max(minDistance, cutRatio*g.step)
	g.previous, g.step = now, step
	if now.distance(&g.passed) <= minDistance || !cut && at-g.passedAt < lookEvery {
		return false, nil
	}
	g.passed, g.passedAt = now, at
	return true, nil
}
