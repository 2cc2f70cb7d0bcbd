package wrapper

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"time"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/child"
	"shelfd/internal/remotedb"
)

const (
	maxRowBytes = 16 << 20
	rowBytes    = 24
	valueBytes  = 24
)

// op names the method of Wrapper that a request stands for.
type op uint8

const (
	opPing op = iota
	opDescribe
	opQuery
	opConnect
	opCheckRollback
	opBegin
	opRun
	opCheckCommit
	opCheckTwoPhase
	opCommit
	opPrepare
	opPrepared
	opFinish
)

type request struct {
	Op op
	// Text is a statement, a table or a branch.
	Text   string
	Runs   [][]any
	Room   int
	Commit bool
}

type reply struct {
	Fault    *fault.Error
	Table    Table
	Rows     Rows
	Matched  []int64
	Branches []string
}

// server holds the connections.
type server struct {
	target *remotedb.Target
	reader *remotedb.Reader
	writer remotedb.Writer
}

// Serve is the child's side of a Wrapper.
func Serve(in io.Reader, out io.Writer) error {
	gob.Register(time.Time{})
	return child.Serve(in, out, newServer)
}

func newServer(url string) (child.Handler[request, reply], error) {
	target, err := remotedb.Parse(url)
	if err != nil {
		return nil, err
	}
	reader, err := target.OpenReader(remotedb.ReadOptions{MaxRowBytes: maxRowBytes, UTC: true})
	return &server{target: target, reader: reader}, err
}

func (s *server) Handle(ctx context.Context, r request) reply {
	var answer reply
	var err error
	switch r.Op {
	case opPing:
		err = s.reader.Ping(ctx)
	case opDescribe:
		answer.Table, err = s.describe(ctx, r.Text)
	case opQuery:
		answer.Rows, err = s.query(ctx, r.Text, r.Runs[0], r.Room)
	case opConnect:
		err = s.connect(ctx)
	case opCheckRollback:
		err = s.writer.CheckRollback(ctx, r.Text)
	case opBegin:
		err = s.writer.Begin(ctx, r.Text)
	case opRun:
		keepEmptyBlobs(r.Runs)
		answer.Matched, err = s.writer.Run(ctx, r.Text, r.Runs)
	case opCheckCommit:
		err = s.writer.CheckCommit(ctx)
	case opCheckTwoPhase:
		err = s.writer.CheckTwoPhase(ctx)
	case opCommit:
		err = s.writer.Commit(ctx, r.Text)
	case opPrepare:
		err = s.writer.Prepare(ctx, r.Text)
	case opPrepared:
		answer.Branches, err = s.writer.Prepared(ctx)
	case opFinish:
		err = s.writer.Finish(ctx, r.Text, r.Commit)
	}
	if err != nil {
		return reply{Fault: s.target.Explain(err)}
	}
	return answer
}

// describe asks by a query, which finds tables and views exactly as later ones will.
func (s *server) describe(ctx context.Context, name string) (table Table, err error) {
	noRows := "SELECT * FROM " + s.target.Dialect.QuoteTable(name) + " LIMIT 0"
	table.Columns, err = s.reader.Each(ctx, noRows, nil, func([]any) error { return nil })
	if err != nil {
		return table, err
	}
	// A user who may read a view need not be allowed its plan, and a statement is right without statistics.
	table.Statistics, _ = s.reader.Statistics(ctx, name)
	return table, nil
}

var errNoRoom = errors.New("the rows do not fit")

func (s *server) query(ctx context.Context, text string, args []any, room int) (rows Rows, err error) {
	each := s.reader.Each
	if s.writer != nil {
		each = s.writer.Each
	}
	rows.Columns, err = each(ctx, text, args, func(row []any) error {
		rows.Bytes += Size(row)
		if rows.Bytes > room {
			return errNoRoom
		}
		rows.Values = append(rows.Values, row)
		return nil
	})
	if rows.Bytes > room {
		return Rows{Bytes: rows.Bytes}, nil
	}
	return rows, err
}

// Size is about the memory that a row takes.
func Size(row []any) int {
	size := rowBytes + valueBytes*len(row)
	for _, value := range row {
		switch typed := value.(type) {
		case string:
			size += len(typed)
		case []byte:
			size += len(typed)
		}
	}
	return size
}

func (s *server) connect(ctx context.Context) (err error) {
	if s.writer == nil {
		s.reader.Redial()
		s.writer, err = s.target.ConnectWriter(ctx, maxRowBytes)
	}
	return err
}

func (s *server) Close() {
	s.reader.Close()
	if s.writer != nil {
		s.writer.Close()
	}
}
