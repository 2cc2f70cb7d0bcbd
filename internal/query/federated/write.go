package federated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/forward/faultpoint"
	"shelfd/internal/forward/twophase"
	"shelfd/internal/httpapi"
	"shelfd/internal/remotedb"
	"shelfd/store"
	"shelfd/web"
)

// commitTimeout bounds a commit in one phase, which the request's end must not cut off.
const commitTimeout = 10 * time.Second

// CodeOutcomeUnknown marks the one failure after which the sources may have changed.
const CodeOutcomeUnknown = "outcome_unknown"

// Writer runs scripts that change sources, each as one transaction. It is safe for concurrent use.
type Writer struct {
	engine      *Engine
	store       *store.Store
	coordinator *twophase.Coordinator
	log         *slog.Logger

	// turn admits one write at a time: no server could see two that deadlock across sources.
	turn chan struct{}
	// running is the id of the write under way.
	running atomic.Value
	// unsettled tells recovery that a write may have left a branch prepared.
	unsettled chan struct{}
}

// WriteRequest is a script and its limit.
type WriteRequest struct {
	SQL     string          `json:"sql" doc:"INSERT, UPDATE and DELETE statements, with semicolons between them"`
	DryRun  bool            `json:"dry_run,omitempty" doc:"Run them, and then roll back"`
	Timeout config.Duration `json:"timeout,omitzero" doc:"10s by default, and at most 2m"`
}

// WriteAnswer is a write that committed, or a dry run that passed.
type WriteAnswer struct {
	Record
	Waiting []string `json:"waiting,omitempty" doc:"Sources that went out of reach after the decision. Recovery commits there"`
}

// NewWriter makes a Writer that reads as engine does, and keeps its records in archive.
func NewWriter(engine *Engine, archive *store.Store, coordinator *twophase.Coordinator, log *slog.Logger) *Writer {
	return &Writer{
		engine: engine, store: archive, coordinator: coordinator, log: log,
		turn: make(chan struct{}, 1), unsettled: make(chan struct{}, 1),
	}
}

type writeInput struct {
	httpapi.HTTP
	Body WriteRequest
}

// Routes serves writes and their record.
func (w *Writer) Routes() []httpapi.Route {
	write := func(ctx context.Context, in writeInput) (WriteAnswer, error) {
		caller := in.Caller()
		return w.Write(ctx, in.Body, cmp.Or(caller.Name, string(caller.Kind)))
	}
	return []httpapi.Route{
		httpapi.JSON("POST /api/v1/query/write", web.RoleAdmin,
			"Change the tables of writable sources, as one transaction", write),
		httpapi.JSON("GET /api/v1/query/writes", web.RoleAdmin, "The writes to sources, newest first", w.list),
	}
}

// Write runs a script for a person. After any error but CodeOutcomeUnknown, nothing was changed.
func (w *Writer) Write(ctx context.Context, request WriteRequest, by string) (WriteAnswer, error) {
	if err := checkTimeout(request.Timeout); err != nil {
		return WriteAnswer{}, err
	}
	sources := w.engine.sources()
	script, tokens, err := parseScript(request.SQL, sources)
	if err != nil {
		return WriteAnswer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(request.Timeout.Duration, DefaultTimeout))
	defer cancel()
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return WriteAnswer{}, errBusy
	}

	t := &transaction{writer: w, Transaction: w.coordinator.Begin(), script: script, dryRun: request.DryRun}
	defer t.end()
	t.record = Record{
		ID: t.ID, Time: events.Time{Time: time.Now()}.String(), By: by, SQL: request.SQL,
		Outcome: RolledBack, Error: "shelfd stopped before the commit",
	}
	for _, s := range script {
		t.record.Changes = append(t.record.Changes, Change{Verb: s.verb, Source: s.source, Table: localName(s.table)})
	}
	w.running.Store(t.ID)
	defer w.running.Store("")
	// The record comes first, and always says what holds if shelfd stops now.
	if err := w.save(ctx, t.record); err != nil {
		return WriteAnswer{}, err
	}
	err = w.engine.withRun(ctx, sources, tokens, func(r *run) error { return t.carryOut(ctx, r) })
	return t.conclude(context.WithoutCancel(ctx), err)
}

// transaction is one script on its way to a commit.
type transaction struct {
	twophase.Transaction
	writer *Writer
	script []statement
	dryRun bool

	record  Record
	waiting []string
	// unsettled is set if a branch may be left prepared, and undecided if the archive failed at the decision.
	unsettled, undecided bool
}

func (t *transaction) end() {
	t.End()
	if t.unsettled {
		select {
		case t.writer.unsettled <- struct{}{}:
		default:
		}
	}
}

// carryOut leaves any rollback to the closing of the run's connections.
func (t *transaction) carryOut(ctx context.Context, r *run) error {
	if err := t.begin(ctx, r); err != nil {
		return err
	}
	rowsAt := map[string]int{}
	for i, s := range t.script {
		rows, err := r.apply(ctx, s)
		if err != nil {
			faultpoint.Reach(faultpoint.DuringRollback)
			return inStatement(i, len(t.script), err)
		}
		t.record.Changes[i].Rows = rows
		rowsAt[s.source] += rows
	}
	// A source in which nothing changed has only been read, and needs no part in the commit.
	changed := slices.DeleteFunc(slices.Clone(r.sources), func(s *source) bool { return rowsAt[s.name] == 0 })
	if err := checkTwoPhase(ctx, changed); err != nil {
		return err
	}
	switch {
	case t.dryRun:
		return checkCommit(ctx, changed...)
	case len(changed) == 0:
		return nil
	case len(changed) == 1:
		return t.commitAlone(ctx, changed[0])
	}
	return t.commitTogether(ctx, changed)
}

func inStatement(index, count int, err error) error {
	known, ok := errors.AsType[*fault.Error](err)
	if !ok || count == 1 {
		return err
	}
	numbered := *known
	numbered.Message = fmt.Sprintf("statement %d: %s", index+1, known.Message)
	return &numbered
}

// begin opens a branch at each source that is written, and one view of the archive for all statements.
func (t *transaction) begin(ctx context.Context, r *run) error {
	for _, s := range r.sources {
		if !slices.ContainsFunc(t.script, func(each statement) bool { return each.source == s.name }) {
			continue
		}
		if err := s.Connect(ctx); err != nil {
			return s.failure(err)
		}
		// A branch from before a crash holds locks, and no serve may be running to end it.
		// If this fails, the statements show whether that matters.
		_ = t.writer.coordinator.Recover(ctx, s.participant())
		if err := s.Begin(ctx, t.BranchID(s.participant().Name)); err != nil {
			return s.failure(err)
		}
	}
	checked := map[*table]bool{}
	for _, s := range t.script {
		target := r.tableOf(s)
		target.locks = target.locks || s.verb != Insert
		if checked[target] {
			continue
		}
		checked[target] = true
		if err := target.source.CheckRollback(ctx, target.name); err != nil {
			return target.source.failure(err)
		}
	}
	return r.conn.Exec(ctx, "BEGIN")
}

func checkTwoPhase(ctx context.Context, sources []*source) error {
	if len(sources) == 1 {
		return nil
	}
	for _, s := range sources {
		if err := s.CheckTwoPhase(ctx); err != nil {
			return s.failure(err)
		}
	}
	return nil
}

func checkCommit(ctx context.Context, sources ...*source) error {
	for _, s := range sources {
		if err := s.CheckCommit(ctx); err != nil {
			return s.failure(err)
		}
	}
	return nil
}

func (t *transaction) commitAlone(ctx context.Context, s *source) error {
	faultpoint.Reach(faultpoint.BeforePrepare)
	if err := checkCommit(ctx, s); err != nil {
		return err
	}
	t.record.Phases = 1
	t.record.Outcome = Unknown
	t.record.Error = "shelfd stopped during the commit"
	if err := t.writer.save(ctx, t.record); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	err := s.Commit(ctx, t.BranchID(s.participant().Name))
	faultpoint.Reach(faultpoint.DuringCommit)
	if err == nil || slices.Contains([]string{remotedb.Conflict, remotedb.BadData, remotedb.Duplicate}, fault.From(err).Code) {
		return s.failure(err)
	}
	return fault.New(fault.Remote, CodeOutcomeUnknown, "source %s did not confirm the commit, and may have made it: %s.",
		s.name, fault.From(err).Message).WithFix("Look at its rows before you run the write again.")
}

func (t *transaction) commitTogether(ctx context.Context, sources []*source) error {
	branches := make([]twophase.Branch, len(sources))
	for i, s := range sources {
		branches[i].Participant = s.participant()
	}
	t.record.Phases = 2
	t.unsettled = true
	decided, err := t.Commit(ctx, branches, t.record.ended(Committed, "").write)
	if err != nil {
		t.undecided = true
		return fault.New(fault.Unavailable, CodeOutcomeUnknown, "%w", err).
			WithFix("all sources will commit or none, as shelfd tx writes will show")
	}
	var failure error
	for i, branch := range branches {
		if branch.Err != nil {
			t.waiting = append(t.waiting, sources[i].name)
			// The last is the one that did not prepare. Those before it may have missed the rollback.
			failure = sources[i].failure(branch.Err)
		}
	}
	if !decided {
		return failure
	}
	t.unsettled = len(t.waiting) > 0
	return nil
}

// conclude records how the transaction ended.
func (t *transaction) conclude(ctx context.Context, failure error) (WriteAnswer, error) {
	switch {
	case t.undecided:
		return WriteAnswer{}, failure
	case fault.HasCode(failure, CodeOutcomeUnknown):
		t.record = t.record.ended(Unknown, fault.From(failure).Message)
	case failure != nil:
		refusal := *fault.From(failure)
		t.record = t.record.ended(RolledBack, refusal.Message)
		refusal.Message = "nothing was changed: " + refusal.Message
		failure = &refusal
	case t.dryRun:
		t.record = t.record.ended(DryRun, "")
	default:
		t.record = t.record.ended(Committed, "")
	}
	// The sources' outcome stands, whatever the archive says now.
	if err := errors.Join(t.writer.save(ctx, t.record), t.writer.coordinator.Tidy(ctx)); err != nil {
		t.writer.log.Error("cannot record how a write ended", "id", t.ID, "outcome", t.record.Outcome, "error", err)
	}
	return WriteAnswer{t.record, t.waiting}, failure
}
