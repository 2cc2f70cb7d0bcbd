// Package queue makes one destination's queue out of the event log, without copying the events.
//
// Its promise is that a delivery number which may have reached the destination never changes.
// Numbers are not stored: they are counted along the log from a Cursor, over the kinds that are
// wanted. Every filter of kinds is kept with the seq at which it began, so a count can be repeated.
//
// A batch goes through Next, Offer and Accept, which move these places, oldest first:
//
//	Sent      where the next batch starts; only a rewind puts it behind Accepted
//	Accepted  the furthest that the destination has confirmed
//	offered   the furthest that has left, with or without an answer
//	Reserved  a number on disk that offered never passes
//
// Offered is kept in memory, to spare a flush for each batch. After a crash, all that was reserved
// counts as offered.
//
// Where counting cannot give a message, it is stored under its number: a gap, which stands for events
// that were dropped, skipped or lost, and the offered events ahead of a gap, which the log then frees.
//
// One goroutine at a time moves a queue, and takes no lock. Others read the snapshot that it
// publishes, through Condition and Totals, so they never wait for a flush.
package queue
