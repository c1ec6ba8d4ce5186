package mqtt

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"
)

const (
	// keepAlive sets how soon the broker sends the will of a board that has lost
	// power: after one and a half times this.
	keepAlive = 20 * time.Second
	// patience is how long the broker may take to answer.
	patience = 10 * time.Second

	atLeastOnce = 1
	mqtt311     = 4
)

var errSilent = fmt.Errorf("no answer in %v", patience)

// link is one connection to the broker.
type link struct {
	client paho.Client
	state  []byte // as last published
}

// session connects and publishes. It returns nil once it has said goodbye.
func (p *Publisher) session(ctx context.Context) (connected bool, err error) {
	ctx, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	conn, err := p.broker.dial(ctx, p.opts.TLS)
	if err != nil {
		return false, err
	}
	l := &link{client: p.newClient(conn, lose)}
	defer func() {
		if err != nil {
			_ = conn.Close() // A polite end would cancel the will, and leave the camera online.
		}
		l.client.Disconnect(100) // milliseconds
	}()
	if err := await(ctx, l.client.Connect()); err != nil {
		return false, err
	}
	p.logf("publishing under %s", p.camera.topic(""))
	return true, p.serve(ctx, l)
}

func (p *Publisher) serve(ctx context.Context, l *link) (err error) {
	births := make(chan struct{}, 1)
	if p.opts.Discovery != "" {
		// If this is refused, Home Assistant still finds what is retained.
		l.client.Subscribe(p.opts.Discovery+"/status", atLeastOnce, func(_ paho.Client, m paho.Message) {
			if string(m.Payload()) == online {
				signal(births, struct{}{})
			}
		})
	}
	for err = p.announce(ctx, l); err == nil; {
		select {
		case <-p.wake:
			err = p.flush(ctx, l)
		case <-births:
			err = p.announce(ctx, l)
		case <-p.closing:
			if err = p.flush(ctx, l); err == nil {
				err = l.publish(ctx, p.camera.status(offline))
			}
			return err
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return err
}

// newClient keeps the same client id from run to run. The broker then ends a
// dead connection when its successor comes, and not later, with a false will.
func (p *Publisher) newClient(conn net.Conn, lost func(error)) paho.Client {
	return paho.NewClient(paho.NewClientOptions().AddBroker(p.broker.address).SetProtocolVersion(mqtt311).
		SetClientID("jetcap-"+p.camera.id).SetUsername(p.broker.username).SetPassword(p.broker.password).
		SetWill(p.camera.topic(statusTopic), offline, atLeastOnce, true).
		SetCustomOpenConnectionFn(func(*url.URL, paho.ClientOptions) (net.Conn, error) { return conn, nil }).
		SetConnectionLostHandler(func(_ paho.Client, err error) { lost(err) }).
		SetAutoReconnect(false).SetKeepAlive(keepAlive).SetConnectTimeout(patience).SetWriteTimeout(patience))
}

// announce tells all there is to know, to a broker or a Home Assistant that may
// have forgotten it. Online comes last, so that no stale state shows as live.
func (p *Publisher) announce(ctx context.Context, l *link) error {
	if err := l.publish(ctx, p.camera.announcements(p.opts.Discovery)...); err != nil {
		return err
	}
	l.state = nil
	if err := p.publishState(ctx, l); err != nil {
		return err
	}
	signal(p.wake, struct{}{})
	return l.publish(ctx, p.camera.status(online))
}

func (p *Publisher) flush(ctx context.Context, l *link) error {
	for event := p.outbox.take(); event != nil; event = p.outbox.take() {
		payload, err := event.MarshalJSON()
		if err != nil {
			p.logf("an event was left out: %v", err)
			continue
		}
		if err := l.publish(ctx, message{topic: p.camera.topic(eventTopic), payload: payload}); err != nil {
			p.outbox.putBack(event)
			return err
		}
		if err := p.publishState(ctx, l); err != nil {
			return err
		}
	}
	if _, dropped := p.outbox.losses(); dropped > 0 {
		p.logf("events dropped while it was away or slow: %d", dropped)
	}
	return nil
}

// publishState sends the newest state, however far behind the events are.
func (p *Publisher) publishState(ctx context.Context, l *link) error {
	payload, _ := json.Marshal(p.outbox.current()) // It fails only on NaN, and flush reports that.
	if bytes.Equal(payload, l.state) {
		return nil
	}
	l.state = payload
	return l.publish(ctx, message{p.camera.topic(stateTopic), payload, true})
}

// publish waits for the broker to acknowledge each message.
func (l *link) publish(ctx context.Context, messages ...message) error {
	for _, m := range messages {
		if err := await(ctx, l.client.Publish(m.topic, atLeastOnce, m.retained, m.payload)); err != nil {
			return err
		}
	}
	return nil
}

func await(ctx context.Context, token paho.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(patience):
		return errSilent
	}
}

// explain says what went wrong and what to do, in the same words each time.
func explain(err error, connected bool) string {
	remedy := "check that it is running, and the URL's scheme and port"
	switch {
	case connected:
		remedy = "if this goes on, see whether another jetcap has the same name"
	case errors.Is(err, packets.ErrorRefusedNotAuthorised), errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword):
		remedy = "check the user name and password"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		remedy = "use the host name in its certificate, and give the authority that signed it"
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		err = failed.Err // without the local port
	}
	what := "cannot connect"
	if connected {
		what = "the connection was lost"
	}
	return fmt.Sprintf("%s (%v), and jetcap keeps trying; %s", what, err, remedy)
}
