package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/spf13/pflag"

	"github.com/jetcap/jetcap/camera"
	"github.com/jetcap/jetcap/narrate"
)

// feedsPerTimeout is how often the watchdog is fed within its time. One turn of
// the loop may then take the other three quarters.
const feedsPerTimeout = 4

// systemdOutput tells the service manager, if one started jetcap, how the run is going.
type systemdOutput struct {
	console *console
	period  time.Duration // between feeds; 0 if there is no watchdog
	fed     time.Time
	status  string
	warned  bool
}

func (*systemdOutput) add(*pflag.FlagSet) {}

func (*systemdOutput) check() (bool, error) { return os.Getenv("NOTIFY_SOCKET") != "", nil }

func (o *systemdOutput) start(_ context.Context, setup liveSetup) error {
	timeout, err := daemon.SdWatchdogEnabled(false)
	if err != nil {
		return fmt.Errorf("systemd's watchdog: %w; leave WATCHDOG_USEC and WATCHDOG_PID for systemd to set", err)
	}
	o.console, o.period = setup.console, timeout/feedsPerTimeout
	o.show("opening the camera and the model")
	return nil
}

func (o *systemdOutput) send(event narrate.Event) {
	switch e := event.(type) {
	case narrate.Notice:
		o.show(e.String())
		if e.Kind == narrate.Ready {
			o.notify(daemon.SdNotifyReady)
		}
	case narrate.Caption:
		if !e.Asked { // an answer comes while paused too
			o.show("narrating")
		}
	case narrate.Confirmation:
		if e.Command == narrate.Pause {
			o.show(e.Text)
		}
	}
}

// close ends the watch, since the last words of speech may outlast its timeout.
func (o *systemdOutput) close(_ context.Context, fatal error) error {
	if fatal != nil {
		o.show(fatal.Error())
	}
	o.notify(daemon.SdNotifyStopping)
	return nil
}

// show sets the line that systemctl status prints.
func (o *systemdOutput) show(status string) {
	if status != o.status {
		o.status = status
		o.notify("STATUS=" + printable(o.console.redact(status)))
	}
}

func (o *systemdOutput) notify(state string) {
	if _, err := daemon.SdNotify(false, state); err != nil && !o.warned {
		o.warned = true
		o.console.logf("cannot reach systemd: %v; outside a service, unset NOTIFY_SOCKET", err)
	}
}

// watch returns a source that feeds the watchdog when it is asked for a frame.
// A narrator asks at every turn of its loop, also while it is paused or its camera
// is lost, and not while it is stuck in the model or in an output. A timer of our
// own would feed the watchdog through such a hang.
func (o *systemdOutput) watch(source narrate.Source) narrate.Source {
	return watchedSource{source, o}
}

func (o *systemdOutput) feed() {
	if o.period > 0 && time.Since(o.fed) >= o.period {
		o.fed = time.Now()
		o.notify(daemon.SdNotifyWatchdog)
	}
}

type watchedSource struct {
	narrate.Source
	systemd *systemdOutput
}

func (s watchedSource) Next(ctx context.Context) (camera.Event, error) {
	s.systemd.feed()
	return s.Source.Next(ctx)
}
