package speech

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jetcap/jetcap/internal/process"
)

// dispatcher speaks through speech-dispatcher, in its protocol, SSIP. Its
// client spd-say could cut off a text only along with the screen reader's.
type dispatcher struct {
	opts Options
	link *ssip // nil until needed, and after a failure
}

func (*dispatcher) name() string { return dispatcherName }

func (d *dispatcher) say(ctx context.Context, text string, volume int, out output) error {
	const slowest = 300 * time.Millisecond // for a character
	// The server may have to start, and the screen reader to finish.
	ctx, cancel := within(ctx, 3*patience+time.Duration(len(text))*slowest)
	defer cancel()
	err := d.begin(ctx, text, volume)
	if err == nil {
		err = d.await(ctx, out)
	}
	if err != nil {
		d.close() // The next text starts on a clean connection.
	}
	return err
}

func (d *dispatcher) begin(ctx context.Context, text string, volume int) error {
	if d.link != nil && d.link.ask(ctx, "SET self SSML_MODE off") != nil {
		d.close() // The server has been restarted.
	}
	if d.link == nil {
		if err := d.connect(ctx); err != nil {
			return err
		}
	}
	// Its volume is linear, from -100 to 100. A line of one dot ends a text.
	return d.link.ask(ctx, fmt.Sprintf("SET self VOLUME %d", 2*min(volume, ownVolume)-100),
		"SPEAK", " "+text+"\r\n.")
}

// await watches the output meanwhile, because speech-dispatcher's own stream
// moves to another sink if the earpiece drops out.
func (d *dispatcher) await(ctx context.Context, out output) error {
	const ended, cancelled = 702, 703
	watch := time.NewTicker(50 * time.Millisecond)
	defer watch.Stop()
	for {
		select {
		case <-watch.C:
			if _, err := out.check(ctx); err != nil {
				return outputError{err}
			}
		case r, ok := <-d.link.replies:
			if !ok {
				return errHungUp
			} else if r.code == ended || r.code == cancelled {
				return nil
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (d *dispatcher) connect(ctx context.Context) error {
	conn, err := dialDispatcher(ctx)
	if err != nil {
		conn, err = d.spawn(ctx)
	}
	if err != nil {
		return err
	}
	d.link = newSSIP(conn)
	// As messages, texts wait their turn and are not dropped for another client's.
	settings := []string{"SET self CLIENT_NAME user:jetcap:narration", "SET self PRIORITY message", "SET self LANGUAGE en-US",
		"SET self SSML_MODE off", "SET self NOTIFICATION end on", "SET self NOTIFICATION cancel on"}
	if d.opts.Rate != 0 { // -100 is about half the speed, and 100 two and a half times
		settings = append(settings, fmt.Sprintf("SET self RATE %.0f", max(-100, min(100, 100*math.Log(d.opts.Rate)/math.Log(2.5)))))
	}
	if voice := strings.ToLower(d.opts.Voice); slices.Contains(voiceTypes, voice) {
		settings = append(settings, "SET self VOICE_TYPE "+voice)
	} else if voice != "" {
		settings = append(settings, "SET self SYNTHESIS_VOICE "+d.opts.Voice)
	}
	return d.link.ask(ctx, settings...)
}

// spawn starts the server as every client does. It is shared, so it is not our
// child: it ends by itself when it has no client left.
func (d *dispatcher) spawn(ctx context.Context) (net.Conn, error) {
	program := d.opts.program(dispatcherName)
	if !installed(program) {
		return nil, failure(program, exec.ErrNotFound, "")
	}
	_ = process.Run(process.Command(ctx, program, "--spawn")) // It fails, too, if another client was quicker.
	conn, err := dialDispatcher(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w; run %s --spawn to see why it does not start", err, program)
	}
	return conn, nil
}

// voiceTypes are the voices that every module of speech-dispatcher has.
var voiceTypes = []string{"male1", "male2", "male3", "female1", "female2", "female3", "child_male", "child_female"}

// close stops this client's speech, which would outlast the connection.
func (d *dispatcher) close() {
	if d.link == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = d.link.ask(ctx, "CANCEL self") // There is no more to do if it fails.
	d.link.close()
	d.link = nil
}

// dispatcherAddress follows the rules of libspeechd.
func dispatcherAddress() (network, address string) {
	method, where, _ := strings.Cut(os.Getenv("SPEECHD_ADDRESS"), ":")
	if method == "inet_socket" {
		host, port, _ := strings.Cut(where, ":")
		return "tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), cmp.Or(port, "6560"))
	}
	cache, _ := os.UserCacheDir()
	return "unix", cmp.Or(where, filepath.Join(cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), cache), dispatcherName, "speechd.sock"))
}

func dialDispatcher(ctx context.Context) (net.Conn, error) {
	network, address := dispatcherAddress()
	return (&net.Dialer{Timeout: time.Second}).DialContext(ctx, network, address)
}

func dispatcherRuns() bool {
	conn, err := dialDispatcher(context.Background())
	return err == nil && conn.Close() == nil
}
