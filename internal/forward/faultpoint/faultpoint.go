// Package faultpoint names the moments at which a test can hold shelfd still, to
// kill it or a database there. The points act only in a build with the tag
// "faultpoints"; a release build compiles them away.
package faultpoint

// Point is a named moment.
type Point string

// The moments of a transaction at a SQL destination.
const (
	// BeforePrepare: every branch has written, and none is prepared or committed.
	BeforePrepare Point = "before-prepare"
	// AfterPrepare: every branch is prepared, and nothing is decided.
	AfterPrepare Point = "after-prepare"
	// AfterDecision: the decision to commit is on disk, and no branch knows it.
	AfterDecision Point = "after-decision"
	// DuringCommit: one branch has committed, and the rest, or shelfd's own record, has not.
	DuringCommit Point = "during-commit"
	// DuringRollback: the transaction has failed, and the other branches are yet to be told.
	DuringRollback Point = "during-rollback"
)

// DirVariable names the environment variable that holds the directory of armed
// points. A file named after a point arms it, once. On reaching the point shelfd
// adds ReachedSuffix to the file's name and waits until the file is removed.
const (
	DirVariable   = "SHELFD_FAULT_DIR"
	ReachedSuffix = ".reached"
)
