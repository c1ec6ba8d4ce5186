// Init is the camera VM's first process. It prepares the machine, runs the
// job, says how that ended and powers off.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jetcap/jetcap/hwtest/internal/vm/guest"
)

func main() {
	if os.Getpid() != 1 || !guest.Inside() {
		fmt.Fprintln(os.Stderr, "this program runs only as the first process of the camera VM")
		os.Exit(2)
	}
	outcome := guest.ExitOK
	if err := run(); err != nil {
		outcome = err.Error()
	}
	fmt.Printf("\n%s%s\n", guest.ExitPrefix, outcome)
	// If either fails, exiting panics the kernel, which ends qemu too.
	_ = unix.IoctlSetInt(1, unix.TCSBRK, 1) // waits for the console to drain
	_ = unix.Reboot(unix.LINUX_REBOOT_CMD_POWER_OFF)
}

func run() error {
	data, err := os.ReadFile(guest.JobFile)
	if err != nil {
		return err
	}
	var job guest.Job
	if err := json.Unmarshal(data, &job); err != nil {
		return err
	}
	if len(job.Command) == 0 {
		return errors.New("no command to run")
	}
	if err := prepare(); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	if len(job.Photos) > 0 {
		if err := startCamera(ctx, job, fail); err != nil {
			return err
		}
	}
	cmd := exec.CommandContext(ctx, job.Command[0], job.Command[1:]...)
	cmd.Env = append([]string{"HOME=/tmp"}, job.Env...)
	// Not the console itself, or the command would take it for a user's terminal.
	cmd.Stdout = struct{ io.Writer }{os.Stdout}
	cmd.Stderr = cmd.Stdout
	err = cmd.Run()
	return cmp.Or(context.Cause(ctx), err)
}

func prepare() error {
	for dir, kind := range map[string]string{"/dev": "devtmpfs", "/proc": "proc", "/sys": "sysfs", "/tmp": "tmpfs"} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if err := unix.Mount(kind, dir, kind, 0, ""); err != nil {
			return fmt.Errorf("mounting %s: %w", dir, err)
		}
	}
	for _, module := range guest.CoreModules() {
		if err := guest.Load(module, ""); err != nil {
			return err
		}
	}
	return nil
}

// startCamera shows the job's photos on /dev/video0 until ctx ends.
func startCamera(ctx context.Context, job guest.Job, fail func(error)) error {
	if err := guest.Load("v4l2loopback", "max_buffers=4"); err != nil {
		return err
	}
	camera, err := guest.OpenLoopback("/dev/video0", "MJPG")
	if err != nil {
		return err
	}
	show := func(i int, d time.Duration) error {
		photo, err := os.ReadFile(job.Photos[i%len(job.Photos)])
		if err != nil {
			return err
		}
		return camera.Show(ctx, photo, d)
	}
	// The device takes readers once it has had a frame.
	if err := show(0, 0); err != nil {
		return err
	}
	go func() {
		var err error
		for i := 0; err == nil; i++ {
			err = show(i, job.Hold)
		}
		fail(err)
	}()
	return nil
}
