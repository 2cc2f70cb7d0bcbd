package serialproto

import (
	"shelfd/events"
	"shelfd/internal/tagid"
)

// scratch is the memory that a stream's reads are made in, so that a read allocates nothing.
type scratch struct {
	tags  tagid.Parser
	reads []events.Read
	// first is where the reads of the frame being decoded start.
	first int
}

// addTag starts a read, which the caller may fill in until it adds another.
func (s *scratch) addTag(id []byte) *events.Read {
	s.reads = append(s.reads, events.Read{Kind: events.ReadSeen, Tag: s.tags.FromBytes(id)})
	return &s.reads[len(s.reads)-1]
}

// discard drops the frame's reads so far.
func (s *scratch) discard() { s.reads = s.reads[:s.first] }

// seen is the message of the frame's tags. A report of none is a sign of life.
func (s *scratch) seen() Message {
	if len(s.reads) == s.first {
		s.reads = append(s.reads, events.Read{Kind: events.ReadAlive})
	}
	return Message{Reads: s.reads[s.first:len(s.reads):len(s.reads)]}
}
