package speech

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jfreymuth/pulse/proto"
)

// sink is an output of a sound server. Once found, it is kept to by name: what
// is meant for an earpiece is private, and must not move to a loudspeaker.
type sink struct {
	wanted        string // as in Options.Device
	onlyAsDefault bool   // for a voice that plays on the default sink

	watch *server // nil until needed, and after a failure
	found string
	index uint32 // a sink that returns has a new one
}

// dummySink is what a server makes up when it has no real one.
const dummySink = "auto_null"

func (s *sink) name() string { return "sink " + s.found }

func (s *sink) check(ctx context.Context) (wasAway bool, err error) {
	// Cutting off a caption must not cost the connection, nor a server that hangs
	// hold up the end of the run. One that works answers within the grace.
	const grace = 100 * time.Millisecond
	outer := ctx
	ctx, cancel := within(context.WithoutCancel(outer), patience/2)
	defer cancel()
	defer context.AfterFunc(outer, func() { time.AfterFunc(grace, cancel) })()
	sinks, byDefault, err := s.list(ctx)
	if err != nil {
		s.close()
		return false, err
	}
	name := cmp.Or(s.found, s.wanted, byDefault)
	if s.wanted == followDefault {
		name = byDefault
	}
	info, err := pickSink(sinks, name, s.found == "" && s.wanted != followDefault)
	switch {
	case err != nil:
		return false, err
	case info.Mute:
		return false, fmt.Errorf("the sink %s is muted; unmute it", info.SinkName)
	case s.onlyAsDefault && info.SinkName != byDefault:
		return false, fmt.Errorf("the sink %s is no longer the default; make it so, or name the audio device default", info.SinkName)
	}
	wasAway = s.found != "" && info.SinkIndex != s.index
	s.found, s.index = info.SinkName, info.SinkIndex
	return wasAway, nil
}

func (s *sink) list(ctx context.Context) (sinks proto.GetSinkInfoListReply, byDefault string, err error) {
	if s.watch == nil {
		if s.watch, err = dialServer(ctx); err != nil {
			return nil, "", err
		}
	}
	var info proto.GetServerInfoReply
	if err := cmp.Or(s.watch.ask(ctx, &proto.GetServerInfo{}, &info), s.watch.ask(ctx, &proto.GetSinkInfoList{}, &sinks)); err != nil {
		return nil, "", fmt.Errorf("the sound server: %w", err)
	}
	return slices.DeleteFunc(sinks, func(info *proto.GetSinkInfoReply) bool { return info.SinkName == dummySink }), info.DefaultSinkName, nil
}

// pickSink finds a sink by its name or, if loosely, by a part of its name or description.
func pickSink(sinks proto.GetSinkInfoListReply, name string, loosely bool) (*proto.GetSinkInfoReply, error) {
	var (
		matches proto.GetSinkInfoListReply
		names   []string
	)
	for _, info := range sinks {
		if info.SinkName == name {
			return info, nil
		}
		names = append(names, info.SinkName)
		if loosely && strings.Contains(strings.ToLower(info.SinkName+"\n"+info.Device), strings.ToLower(name)) {
			matches = append(matches, info)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return nil, fmt.Errorf("%q fits several sinks; name one of %s", name, strings.Join(names, ", "))
	case len(sinks) == 0:
		return nil, errors.New("the sound server has no sink; connect an earpiece or a loudspeaker")
	}
	return nil, fmt.Errorf("the sink %s is not there; connect it, or name one of %s", name, strings.Join(names, ", "))
}

// play has a connection of its own, so that closing it cuts the sound off.
func (s *sink) play(ctx context.Context, sound clip) error {
	server, err := dialServer(ctx)
	if err != nil {
		return err
	}
	defer server.close()
	err = server.play(ctx, s.found, sound)
	if errors.Is(err, net.ErrClosed) || errors.Is(err, proto.ErrNoSuchEntity) {
		return fmt.Errorf("the %s dropped out; connect it again", s.name())
	} else if err != nil {
		return fmt.Errorf("the %s: %w", s.name(), err)
	}
	return nil
}

func (s *sink) close() {
	if s.watch != nil {
		s.watch.close()
		s.watch = nil
	}
}
