package main

import (
	"context"
	"errors"
	"image"
	"testing"

	"github.com/jetcap/jetcap/camera"
	"github.com/jetcap/jetcap/narrate"
	"github.com/jetcap/jetcap/runtime"
)

// stuckCaptioner has its run stopped during a picture that outlasts the test.
type stuckCaptioner struct {
	narrate.Captioner[runtime.Scene]
	stop    func()
	release <-chan struct{}
}

func (s stuckCaptioner) Look(image.Image) (runtime.Scene, error) {
	s.stop()
	<-s.release
	return runtime.Scene{}, nil
}

func TestAStoppedRunDoesNotWaitForTheModel(t *testing.T) {
	stream, err := camera.Demo(t.Context(), camera.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close() //nolint:errcheck // It never fails.
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	narrator := narrate.New(stoppable{stuckCaptioner{stop: stop, release: t.Context().Done()}, ctx}, stream, narrate.Options{Slides: true})
	if err := narrator.Run(ctx, func(narrate.Event) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
