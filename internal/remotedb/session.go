package remotedb

import (
	"context"
	"strings"

	"shelfd/internal/fault"
)

// What keeps a server from its part in a two-phase commit.
var (
	ErrCannotPrepare = fault.New(fault.Remote, Denied,
		"the server has prepared transactions turned off: max_prepared_transactions is 0").
		WithFix("Set max_prepared_transactions to at least the number of stores, and restart PostgreSQL.")
	ErrMayNotList = fault.New(fault.Remote, "may_not_list", "a two-phase commit needs the right XA_RECOVER_ADMIN, which this user lacks").
			WithFix("Run GRANT XA_RECOVER_ADMIN ON *.* TO the user.")
	ErrBranchHeld = fault.New(fault.Remote, Conflict, "an earlier connection still holds the transaction").
			WithFix("The server drops that connection within a minute.")
)

// Session is one connection that runs transactions, each plain or a branch of a two-phase commit.
// An empty branch means a plain one. After any failure it must be closed, which rolls back what is not prepared.
type Session interface {
	// CheckTwoPhase checks that a branch could be prepared, and found again after a crash.
	CheckTwoPhase(ctx context.Context) error
	Begin(ctx context.Context, branch string) error
	// Commit ends a transaction in one phase.
	Commit(ctx context.Context, branch string) error
	Prepare(ctx context.Context, branch string) error
	// Prepared lists every prepared branch that this connection could finish, other programs' too.
	Prepared(ctx context.Context) ([]string, error)
	// Finish commits or rolls back a prepared branch. One that has already ended is no error.
	Finish(ctx context.Context, branch string, commit bool) error
	Close()
}

// quoted makes a literal of a branch id, which cannot be a bound parameter.
func quoted(branch string) string { return "'" + strings.ReplaceAll(branch, "'", "''") + "'" }
