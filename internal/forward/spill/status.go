package spill

import (
	"context"
	"fmt"
	"slices"

	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/store"
	"shelfd/web"
)

// State says whether a disk can be used.
type State string

// The states. A disk that is failing cannot be written to, and a damaged one has lost or spoilt a file.
const (
	Ready     State = "ready"
	Full      State = "full"
	Failing   State = "failing"
	Damaged   State = "damaged"
	Gone      State = "gone"
	Abandoned State = "given_up"
)

// Disk is one disk as the last look found it.
type Disk struct {
	Dir    string `json:"dir"`
	State  State  `json:"state" enum:"ready,full,failing,damaged,gone,given_up"`
	Events int64  `json:"events" doc:"How many it holds that some destination has yet to pass"`
	Cause  string `json:"cause,omitempty"`
}

func (p *Pool) publish(ctx context.Context, found []*finding) error {
	disks := []Disk{}
	defer func() { p.status.Store(&disks) }()
	if len(found) == 0 {
		return nil
	}
	index, err := listSegments(ctx, p.archive)
	if err != nil {
		return err
	}
	for _, f := range found {
		status := Disk{Dir: f.dir, State: f.state}
		if f.cause != nil {
			status.Cause = f.cause.Error()
		}
		for _, s := range index {
			if s.dir == f.dir && !s.givenUp {
				status.Events += s.last - s.first + 1
			}
		}
		if status.Events > 0 && f.state != Gone && f.unreadable.Load() {
			status.State = Damaged
		}
		if f.listed || status.Events > 0 {
			disks = append(disks, status)
		} else if err := p.forget(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// Disks lists those of spill_dirs, and any that has left it but still holds events.
func (p *Pool) Disks() []Disk { return *p.status.Load() }

// GiveUp stops the wait for those of a disk's files that cannot be read now. Each destination gets gaps in their place.
func (p *Pool) GiveUp(ctx context.Context, dir string) error {
	if !slices.ContainsFunc(p.Disks(), func(d Disk) bool { return d.Dir == dir }) {
		return fault.New(fault.NotFound, "", "%q is none of the spill disks", dir).WithField("dir").WithFix("name one of spill_dirs")
	}
	if err := p.abandon(ctx, dir); err != nil {
		return err
	}
	p.Logger.Warn("a spill disk was given up", "dir", dir)
	return p.Look(ctx)
}

func (p *Pool) abandon(ctx context.Context, dir string) error {
	p.turn.Lock()
	defer p.turn.Unlock()
	folder, err := folderName(ctx, p.archive)
	if err != nil {
		return err
	}
	index, err := listSegments(ctx, p.archive)
	if err != nil {
		return err
	}
	d := p.Log.disks.at(dir, folder)
	_, gone := onDisk(ctx, d, d.list)
	readable := func(s segment) bool {
		return gone == nil && d.do(ctx, func() error {
			_, err := readFile(d.pathOf(s.stretch), s.stretch)
			return err
		}) == nil
	}
	lost := slices.DeleteFunc(index, func(s segment) bool { return s.dir != dir || readable(s) })
	d.unreadable.Store(false)
	return p.archive.Write(ctx, func(tx *store.Tx) error {
		for _, s := range lost {
			_, _ = tx.Exec(`UPDATE spill_segments SET given_up = TRUE WHERE last = ?`, s.last) // a Tx keeps its first error
		}
		return markDisk(tx, dir, gone != nil)
	})
}

// Warnings names each disk that needs a person.
func (p *Pool) Warnings(context.Context) (all []fault.Error) {
	for _, d := range p.Disks() {
		warning := fault.Error{Code: "spill_" + string(d.State), Subject: d.Dir}
		switch d.State {
		case Gone:
			warning.Message = fmt.Sprintf("The disk %s, for unsent events, is gone.", d.Dir)
			warning.Fix = "Connect it again, or give it up on the Upstream page."
		case Damaged:
			warning.Message = fmt.Sprintf("Some unsent events on the disk %s cannot be read.", d.Dir)
			warning.Fix = "Mend the disk, or give those up on the Upstream page."
		case Failing:
			warning.Message = fmt.Sprintf("The disk %s, for unsent events, cannot be written to.", d.Dir)
			warning.Fix = "Let shelfd's user and its service write there."
		default:
			continue
		}
		all = append(all, warning)
	}
	return all
}

// Routes serves the disks of the Upstream page.
func (p *Pool) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/spill", web.RoleAdmin, "The disks that take unsent events once the archive is full", p.list),
		httpapi.Command("POST /api/v1/spill/give-up", web.RoleAdmin,
			"Stop waiting for a disk; destinations get gaps for what cannot be read", p.giveUp),
	}
}

type spillDisks struct {
	Disks []Disk `json:"disks"`
}

func (p *Pool) list(context.Context, httpapi.None) (spillDisks, error) {
	return spillDisks{p.Disks()}, nil
}

type spillDir struct {
	Dir string `json:"dir"`
}

func (p *Pool) giveUp(ctx context.Context, in httpapi.Body[spillDir]) error {
	return p.GiveUp(ctx, in.Body.Dir)
}
