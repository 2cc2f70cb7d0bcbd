package lookup

import (
	"context"
	"errors"
	"io"
	"sync"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/plumbing/child"
	"shelfd/internal/remotedb"
	"shelfd/internal/remotedb/wrapper"
)

// Role is that of a child that looks products up, as its command line shows it.
const Role = "look-ups"

// isolated has a child process make the calls. It starts one at the first call, and again after one has ended.
type isolated struct {
	setup childSetup
	names []string

	mutex   sync.Mutex
	process *child.Process[events.ProductKey, childReply]
}

// childSetup is what a finder needs of a source's settings.
type childSetup struct {
	URL, Lookup, Token, TokenHeader string
	Fields                          map[string]string
}

type childReply struct {
	Fields [][2]string
	Fault  *fault.Error
}

func isolate(s config.Source, names []string) *isolated {
	return &isolated{setup: childSetup{string(s.URL), s.Lookup, string(s.Token), s.TokenHeader, s.Fields}, names: names}
}

func (i *isolated) parameters() []string { return i.names }

func (i *isolated) find(ctx context.Context, key events.ProductKey) ([]field, *fault.Error) {
	reply, err := i.call(ctx, key)
	if errors.As(err, new(child.Ended)) {
		// Another look-up may have been the cause.
		reply, err = i.call(ctx, key)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fault.New(fault.Remote, remotedb.TimedOut, "no answer in time").
			WithFix("Check the server's load and the network, or ask for less.")
	case err != nil:
		return nil, wrapper.Crashed(err)
	}
	var fields []field
	for _, pair := range reply.Fields {
		fields = append(fields, field{pair[0], pair[1]})
	}
	return fields, reply.Fault
}

func (i *isolated) call(ctx context.Context, key events.ProductKey) (childReply, error) {
	process, err := i.running()
	if err != nil {
		return childReply{}, err
	}
	return process.Call(ctx, key)
}

func (i *isolated) running() (_ *child.Process[events.ProductKey, childReply], err error) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.process == nil || !i.process.Running() {
		i.process, err = child.Start[events.ProductKey, childReply](Role, i.setup)
	}
	return i.process, err
}

func (i *isolated) close() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.process != nil {
		i.process.Close()
	}
}

// ServeChild is the child's side of a source with isolate set.
func ServeChild(in io.Reader, out io.Writer) error {
	return child.Serve(in, out, func(s childSetup) (child.Handler[events.ProductKey, childReply], error) {
		from, err := openLocalFinder(config.Source{
			URL: config.URL(s.URL), Lookup: s.Lookup, Token: config.Secret(s.Token), TokenHeader: s.TokenHeader, Fields: s.Fields,
		})
		return childFinder{from}, err
	})
}

type childFinder struct{ finder }

func (c childFinder) Handle(ctx context.Context, key events.ProductKey) childReply {
	fields, failure := c.find(ctx, key)
	reply := childReply{Fault: failure}
	for _, each := range fields[:min(len(fields), maxFields)] {
		reply.Fields = append(reply.Fields, [2]string{each.name, tidy(each.value)})
	}
	return reply
}

func (c childFinder) Close() { c.close() }
