package cameravm

import (
	"flag"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jetcap/jetcap/hwtest/internal/vm"
	"github.com/jetcap/jetcap/internal/testenv"
)

var only = flag.String("guest.run", "", "run only the guest's tests that match this pattern")

// guestTests returns a machine that runs the tests of package guest.
func guestTests(t *testing.T, args ...string) vm.Machine {
	t.Helper()
	testenv.Full(t, "qemu and Debian's kernel")
	if runtime.GOARCH != "amd64" {
		t.Skip("needs Debian on amd64, for its kernel packages")
	}
	testenv.Program(t, "qemu-system-x86_64")
	binary := filepath.Join(t.TempDir(), "guest.test")
	if err := vm.Go(t.Context(), "test", "-c", "-o", binary, "../internal/vm/guest"); err != nil {
		t.Fatal(err)
	}
	return vm.Machine{
		Files:   map[string]string{"/guest.test": binary},
		Command: append([]string{"/guest.test", "-test.v", "-test.timeout=10m"}, args...),
		Console: t.Output(),
	}
}

func TestCameraOnARealKernel(t *testing.T) {
	out, err := guestTests(t, "-test.run="+*only, "-test.skip=TestPhotosOfTheMachine").Run(t.Context())
	if err != nil || !strings.Contains(out, "--- PASS") || strings.Contains(out, "--- SKIP") {
		t.Errorf("the guest's tests did not all run and pass: %v", err)
	}
}

func TestMachineShowsPhotos(t *testing.T) {
	m := guestTests(t, "-test.run=TestPhotosOfTheMachine")
	m.Files["/photos"] = "../../camera/demo"
	m.Photos, m.Hold = []string{"/photos/cat.jpg", "/photos/coffee.jpg"}, 2*time.Second
	if out, err := m.Run(t.Context()); err != nil || !strings.Contains(out, "--- PASS") {
		t.Errorf("the guest did not see the photos: %v", err)
	}
}
