package guest

import (
	"context"
	"io/fs"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/jetcap/jetcap/camera"
	"github.com/jetcap/jetcap/camera/picture"
)

func photo(t *testing.T, name string) []byte {
	t.Helper()
	data, err := fs.ReadFile(camera.DemoPhotos(), name)
	check(t, err)
	return data
}

// loopback makes /dev/video0 a camera, and returns a function that sets what
// it shows.
func loopback(t *testing.T, format string) (show func(frame []byte)) {
	t.Helper()
	driver(t, "v4l2loopback", "max_buffers=4")
	l, err := OpenLoopback("/dev/video0", format)
	check(t, err)
	var showing sync.WaitGroup
	stop := context.CancelFunc(func() {})
	t.Cleanup(func() {
		showing.Wait()
		check(t, l.Close())
	})
	return func(frame []byte) {
		stop()
		showing.Wait()
		check(t, l.Show(t.Context(), frame, 0))
		ctx, cancel := context.WithCancel(t.Context())
		stop = cancel
		showing.Go(func() { _ = l.Show(ctx, frame, time.Hour) }) // a failure shows as a stall
	}
}

// expectPhoto reads until a frame has exactly a photo's pixels.
func expectPhoto(t *testing.T, s *camera.Stream, name string) {
	t.Helper()
	want, err := picture.Decode(photo(t, name))
	check(t, err)
	for range 200 {
		if got, err := expect(t, s, camera.NewFrame).Frame.Image(); err == nil && reflect.DeepEqual(got, want) {
			return
		}
	}
	t.Fatalf("never saw %s", name)
}

func TestMJPEG(t *testing.T) {
	show := loopback(t, "MJPG")
	cat, coffee := photo(t, "cat.jpg"), photo(t, "coffee.jpg")
	show(cat)
	s := open(t, "", camera.Options{})
	expectPhoto(t, s, "cat.jpg")
	show(coffee[:len(coffee)-2]) // no end marker
	expectPhoto(t, s, "coffee.jpg")

	show(cat[:len(cat)/2])
	for s.Stats().Broken < 10 {
		_, _ = expect(t, s, camera.NewFrame).Frame.Image()
	}
	expectLoss(t, s, "truncated")
	show(cat)
	for {
		if _, err := expect(t, s, camera.NewFrame).Frame.Image(); err == nil {
			break
		}
	}
	expectReturn(t, s)
}

func TestBayerOnly(t *testing.T) {
	loopback(t, "BA81")(make([]byte, 640*480))
	refused(t, "/dev/video0", camera.Options{}, "csi://0")
}

func TestPhotosOfTheMachine(t *testing.T) {
	needGuest(t)
	s := open(t, "", camera.Options{})
	for _, name := range []string{"cat.jpg", "coffee.jpg", "cat.jpg"} {
		expectPhoto(t, s, name)
	}
}
