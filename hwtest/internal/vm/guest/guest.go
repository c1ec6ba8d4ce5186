// Package guest is the side of package vm that runs inside the virtual
// machine: it loads drivers and feeds the loopback camera. Its tests drive
// packages camera and narrate/input against them, and skip anywhere else.
package guest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// What the host and the guest's first process agree on.
const (
	ModuleDir  = "/modules"
	JobFile    = "/cameravm.json"
	ExitPrefix = "cameravm: " // of the last line printed, followed by ExitOK or an error
	ExitOK     = "done"
)

// Job is the content of JobFile. The fields are those of vm.Machine.
type Job struct {
	Command, Env, Photos []string
	Hold                 time.Duration
}

// CoreModules lists, in order of loading, the modules that the drivers need.
func CoreModules() []string {
	return []string{
		"mc", "videodev", "videobuf2-common", "videobuf2-v4l2", "rc-core", "cec", "v4l2-dv-timings", "v4l2-tpg",
		"videobuf2-memops", "videobuf2-dma-contig", "videobuf2-vmalloc",
	}
}

// Inside reports whether this process runs in the virtual machine.
func Inside() bool {
	_, err := os.Stat(JobFile)
	return err == nil
}

var errOutside = errors.New("not inside the camera VM")

// Load loads a module, such as vivid or v4l2loopback, with its parameters.
func Load(module, parameters string) error {
	if !Inside() {
		return errOutside
	}
	image, err := os.ReadFile(filepath.Join(ModuleDir, module+".ko"))
	if err != nil {
		return err
	}
	if err := unix.InitModule(image, parameters); err != nil {
		return fmt.Errorf("loading %s: %w", module, err)
	}
	return nil
}

// Unload removes a module. The kernel refuses while any descriptor or mapping
// of its devices is left.
func Unload(module string) error {
	if !Inside() {
		return errOutside
	}
	if err := unix.DeleteModule(module, unix.O_NONBLOCK); err != nil {
		return fmt.Errorf("unloading %s: %w", module, err)
	}
	return nil
}
