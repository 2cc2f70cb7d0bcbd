package child

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
)

// MaxMemory bounds a child's memory. Only Linux enforces it.
const MaxMemory = 384 << 20

// Handler answers calls, several at once if they overlap.
type Handler[Request, Reply any] interface {
	Handle(context.Context, Request) Reply
	Close()
}

// Serve is the child's side. It returns when the parent closes its input, or dies.
func Serve[Request, Reply, Setup any](
	in io.Reader, out io.Writer, open func(Setup) (Handler[Request, Reply], error),
) error {
	// A signal to the whole group must not cut off a commit that the parent is finishing.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	debug.SetMemoryLimit(MaxMemory / 2)
	// Threads count against the limit too.
	runtime.GOMAXPROCS(2)
	if err := confine(); err != nil {
		return err
	}
	decoder := gob.NewDecoder(in)
	var setup Setup
	if err := decoder.Decode(&setup); err != nil {
		return err
	}
	handler, err := open(setup)
	if err != nil {
		return err
	}
	defer handler.Close()
	if err := answerAll(decoder, gob.NewEncoder(out), handler); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func answerAll[Request, Reply any](decoder *gob.Decoder, encoder *gob.Encoder, handler Handler[Request, Reply]) error {
	var answering sync.WaitGroup
	defer answering.Wait()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for {
		var call frame[Request]
		if err := decoder.Decode(&call); err != nil {
			return err
		}
		answering.Go(func() {
			// If the parent has gone, the loop learns it from its own read.
			_ = encoder.Encode(frame[Reply]{Number: call.Number, Body: answer(ctx, handler, call)})
		})
	}
}

func answer[Request, Reply any](ctx context.Context, handler Handler[Request, Reply], call frame[Request]) Reply {
	if call.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, call.Timeout)
		defer cancel()
	}
	return handler.Handle(ctx, call.Body)
}
