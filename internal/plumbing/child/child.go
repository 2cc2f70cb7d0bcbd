// Package child has another process of this binary answer calls, so that a crash, a hang or a leak stays there.
// Calls go over the child's standard input and output, which keeps secrets out of its arguments.
package child

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"time"
)

// Command is the subcommand that must lead to Serve. Its argument is the role that Start was given.
const Command = "wrapper"

// grace is how long a child may take past a call's deadline, or to exit, before it counts as hung.
const grace = time.Second

// Ended is the error of a call whose child is gone.
type Ended struct{ Cause string }

func (e Ended) Error() string { return "its process ended (" + e.Cause + ")" }

// frame carries a request or its reply. Calls overlap, so each has a number.
type frame[Body any] struct {
	Number uint64
	// Timeout is zero for a call with no deadline.
	Timeout time.Duration
	Body    Body
}

// Process is a running child. It is safe for concurrent use.
type Process[Request, Reply any] struct {
	command *exec.Cmd
	input   io.Closer
	// done is closed once the child is gone, and ended says why.
	done  chan struct{}
	ended Ended

	sending sync.Mutex
	encoder *gob.Encoder

	mutex   sync.Mutex
	last    uint64
	waiting map[uint64]chan Reply
}

// Start runs a child in a role, and hands it its setup.
func Start[Request, Reply, Setup any](role string, setup Setup) (*Process[Request, Reply], error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(path, Command, role)
	command.Args[0] = os.Args[0]
	command.Stderr = &lastWords{}
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("start its process: %w", err)
	}
	p := &Process[Request, Reply]{
		command: command, input: input, done: make(chan struct{}),
		encoder: gob.NewEncoder(input), waiting: map[uint64]chan Reply{},
	}
	p.sending.Lock()
	go p.sendAndUnlock(setup)
	go p.receive(gob.NewDecoder(output))
	return p, nil
}

// sendAndUnlock blocks while a hung child does not read, so it runs on a goroutine of its own.
func (p *Process[Request, Reply]) sendAndUnlock(message any) {
	defer p.sending.Unlock()
	if p.encoder.Encode(message) != nil {
		p.kill()
	}
}

func (p *Process[Request, Reply]) receive(decoder *gob.Decoder) {
	for {
		var reply frame[Reply]
		if decoder.Decode(&reply) != nil {
			break
		}
		p.mutex.Lock()
		if caller, found := p.waiting[reply.Number]; found {
			caller <- reply.Body
			delete(p.waiting, reply.Number)
		}
		p.mutex.Unlock()
	}
	p.kill()
	_ = p.command.Wait() // the state below says the same
	p.ended.Cause = p.command.ProcessState.String()
	if words := p.command.Stderr.(*lastWords); outOfMemory.Match(*words) {
		p.ended.Cause = fmt.Sprintf("it needed more than %d MiB of memory", MaxMemory>>20)
	} else if crash := crashLine.Find(*words); crash != nil {
		p.ended.Cause = string(crash)
	}
	close(p.done)
}

// Call waits for the reply, or for ctx. A child that lets the deadline pass with no reply is killed.
func (p *Process[Request, Reply]) Call(ctx context.Context, request Request) (reply Reply, err error) {
	replied := make(chan Reply, 1)
	sent := frame[Request]{Body: request}
	deadline, limited := ctx.Deadline()
	if limited {
		sent.Timeout = max(1, time.Until(deadline))
	}
	p.mutex.Lock()
	p.last++
	sent.Number = p.last
	p.waiting[sent.Number] = replied
	p.mutex.Unlock()
	go func() {
		p.sending.Lock()
		p.sendAndUnlock(sent)
	}()
	select {
	case reply = <-replied:
		return reply, nil
	case <-p.done:
		return reply, p.ended
	case <-ctx.Done():
		time.AfterFunc(max(0, time.Until(deadline))+grace, func() {
			if len(replied) == 0 {
				p.kill()
			}
		})
		return reply, ctx.Err()
	}
}

// Running reports whether the child is still there.
func (p *Process[Request, Reply]) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Close ends the child, and waits until it is gone.
func (p *Process[Request, Reply]) Close() {
	_ = p.input.Close() // it may be gone already
	defer time.AfterFunc(grace, p.kill).Stop()
	<-p.done
}

func (p *Process[Request, Reply]) kill() {
	_ = p.command.Process.Kill() // it may be gone already
}

var (
	outOfMemory = regexp.MustCompile(`out of memory|cannot allocate memory`)
	crashLine   = regexp.MustCompile(`(?m)^(panic|fatal error|SIGSEGV|shelfd): .*`)
)

// lastWords keeps the start of what a child writes as it dies.
type lastWords []byte

func (w *lastWords) Write(p []byte) (int, error) {
	const kept = 1024
	*w = append(*w, p[:min(len(p), kept-len(*w))]...)
	return len(p), nil
}
