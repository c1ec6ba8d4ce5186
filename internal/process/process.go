// Package process runs other programs as children that never outlive this one.
package process

import (
	"context"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// Command prepares a child for [Start] or [Run]. It is killed, with its own
// children, when ctx ends, and it is killed if this process is. In a group of its
// own, it does not take a Ctrl-C that is meant for us.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// Start starts a child. The channel gets the result of its Wait.
func Start(cmd *exec.Cmd) (exit <-chan error, err error) {
	started, exited := make(chan error), make(chan error, 1)
	go func() {
		// Pdeathsig fires when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err == nil {
			exited <- cmd.Wait()
		}
	}()
	return exited, <-started
}

// Run starts a child and waits for it.
func Run(cmd *exec.Cmd) error {
	exit, err := Start(cmd)
	if err != nil {
		return err
	}
	return <-exit
}

// MaxLog is enough of a child's log to find its first error in.
const MaxLog = 64 << 10

// Head keeps the first Limit bytes that are written to it and drops the rest,
// since a child can print for months.
type Head struct {
	Limit int
	Data  []byte
}

// Write implements io.Writer. It never fails.
func (h *Head) Write(p []byte) (int, error) {
	h.Data = append(h.Data, p[:min(len(p), h.Limit-len(h.Data))]...)
	return len(p), nil
}
