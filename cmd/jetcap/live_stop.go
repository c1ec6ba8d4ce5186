package main

import (
	"context"
	"image"

	"github.com/jetcap/jetcap/narrate"
	"github.com/jetcap/jetcap/runtime"
)

// stoppable is a captioner that is not waited for once the run is stopped. A
// picture takes over a second on a small or busy processor.
type stoppable struct {
	narrate.Captioner[runtime.Scene]
	run context.Context
}

func (s stoppable) Look(img image.Image) (runtime.Scene, error) {
	return interruptibly(s.run, func() (runtime.Scene, error) { return s.Captioner.Look(img) })
}

func (s stoppable) Describe(scene runtime.Scene, r runtime.Request, n int) ([]runtime.Caption, error) {
	return interruptibly(s.run, func() ([]runtime.Caption, error) { return s.Captioner.Describe(scene, r, n) })
}

// closeUnlessStopped leaves a captioner, which may still be at work, to the end of
// the process once the run is stopped.
func closeUnlessStopped(run context.Context, captioner *runtime.Captioner) error {
	_, err := interruptibly(run, func() (any, error) { return nil, captioner.Close() })
	return err
}
