package narrate

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"time"

	"github.com/jetcap/jetcap/camera"
	"github.com/jetcap/jetcap/internal/vector"
	"github.com/jetcap/jetcap/runtime"
)

const (
	// sampleEvery is how often a video's pixels are compared, and so how late a
	// cue can start.
	sampleEvery = 100 * time.Millisecond
	// sameScene is the least cosine between the embeddings of one scene.
	sameScene = 0.8
)

// Cue is a scene of a video, with its captions.
type Cue struct {
	Start, End time.Duration
	Captions   []runtime.Caption // best first
	Took       time.Duration     // to encode and describe its first frame
}

// Video is what [Scenes] needs of a [camera.Video].
type Video interface {
	// Next returns the next frame, or io.EOF.
	Next() (*camera.Frame, error)
}

// Scenes cuts a video into scenes as fast as it can, and gives emit each one as
// it ends, with up to n captions. The cues cover the video without gaps, and no
// two in a row have the same best caption. Broken frames are skipped.
//
// It returns the first error of the video, the captioner or emit. A video that
// is cut short still gives the cues that it has.
func Scenes[S Scene](captioner Captioner[S], video Video, r runtime.Request, n int, emit func(Cue) error) error {
	c := cutter[S]{captioner: captioner, request: r, count: n, emit: emit}
	var (
		last, due time.Duration
		period    = sampleEvery // of the frames, once two have been seen
		broken    error
	)
	for {
		frame, err := video.Next()
		if err != nil {
			return c.finish(last+period, err, broken)
		}
		if frame.Offset > last {
			period, last = frame.Offset-last, frame.Offset
		}
		at := frame.Offset.Round(time.Millisecond)
		if at < due {
			continue
		}
		img, err := frame.Image()
		if err != nil {
			broken = err
			continue
		}
		due = at.Truncate(sampleEvery) + sampleEvery
		if err := c.sample(img, at); err != nil {
			return err
		}
	}
}

// cutter is one run of Scenes.
type cutter[S Scene] struct {
	captioner Captioner[S]
	request   runtime.Request
	count     int
	emit      func(Cue) error

	gate   cutGate
	anchor []float32 // the embedding that was last described
	cue    *Cue      // the one that has not ended yet
}

// sample starts a new cue if the pixels, the embedding and the caption have all
// changed. Each test spares most frames the cost of the next.
func (c *cutter[S]) sample(img image.Image, at time.Duration) error {
	if changed, err := c.gate.pass(img, at); err != nil || !changed {
		return err
	}
	started := time.Now()
	scene, err := c.captioner.Look(img)
	if err != nil || c.anchor != nil && vector.Cosine(c.anchor, scene.Embedding()) >= sameScene {
		return err
	}
	c.anchor = scene.Embedding()
	captions, err := c.captioner.Describe(scene, c.request, c.count)
	if err != nil {
		return err
	}
	ended, next := c.cue, &Cue{Captions: captions, Took: time.Since(started)}
	switch {
	case ended == nil:
		c.cue = next
	case ended.Captions[0].Text != captions[0].Text:
		ended.End, next.Start, c.cue = at, at, next
		return c.emit(*ended)
	}
	return nil
}

// finish ends the last cue. cause is what ended the video.
func (c *cutter[S]) finish(end time.Duration, cause, broken error) error {
	if errors.Is(cause, io.EOF) {
		cause = nil
	}
	switch {
	case c.cue != nil:
		c.cue.End = max(end.Round(time.Millisecond), c.cue.Start+time.Millisecond)
		return cmp.Or(c.emit(*c.cue), cause)
	case cause == nil && broken != nil:
		return fmt.Errorf("no frame could be decoded: %w", broken)
	}
	return cause
}
