// Package bench measures the product's own pipeline and archive on one disk,
// beside the papers that it is built on, and sizes the box for an installer.
package bench

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/wait"
)

// Options says where and how thoroughly to measure.
type Options struct {
	// Dir is on the disk to measure. A scratch folder is made in it, and removed.
	Dir  string
	Runs int
	// FlushDelay is added to each commit, to stand in for slow flash.
	FlushDelay time.Duration
	// Postgres is the URL of the database that Join calls.
	Postgres string
	// Histories, if not empty, is where Scale keeps the archives that it builds, for the next time.
	Histories string
	// Executable is the shelfd that Peers runs.
	Executable string
	Plan       Plan
	Log        *slog.Logger
	// Progress is told what is about to be measured, and Show is given each table when it is whole.
	Progress func(string)
	Show     func(*Table) error
}

// Bench is a scratch folder and the measurements that can be made in it.
type Bench struct {
	Options
	scratch string
}

// New makes the scratch folder.
func New(options Options) (*Bench, error) {
	scratch, err := os.MkdirTemp(options.Dir, "shelfd-bench-")
	if err != nil {
		return nil, fault.New(fault.Unusable, "", "make a scratch folder: %w", err).
			WithFix("give --dir a folder that this user can write, on the disk to measure")
	}
	return &Bench{options, scratch}, nil
}

// Close removes the scratch folder.
func (b *Bench) Close() error { return os.RemoveAll(b.scratch) }

// inFolder gives work an empty folder for its duration.
func (b *Bench) inFolder(work func(dir string) error) error {
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return err
	}
	return errors.Join(work(dir), os.RemoveAll(dir))
}

// fill calls run once for each run, and shows the tables. A run covers every
// case, so that a slow spell of the machine does not fall on one case alone.
func (b *Bench) fill(ctx context.Context, run func() error, tables ...*Table) error {
	for n := range b.Runs {
		b.Progress(fmt.Sprintf("measuring %s, run %d of %d", tables[0].Name, n+1, b.Runs))
		if err := run(); err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
	}
	for _, table := range tables {
		if err := b.Show(table); err != nil {
			return err
		}
	}
	return nil
}

// patience bounds a wait for the appliance, far above what the slowest box needs.
const patience = 5 * time.Minute

// await polls until done reports true.
func await(ctx context.Context, what string, done func() bool) error {
	for giveUp := time.Now().Add(patience); !done(); {
		if time.Now().After(giveUp) {
			return fmt.Errorf("waited %v until %s; the box is too busy to measure", patience, what)
		}
		if !wait.For(ctx, 10*time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}
