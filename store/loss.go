package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"
)

const (
	epochKey   = "epoch"
	lineageKey = "lineage"
	lossKey    = "loss"
)

// Loss is a stretch at the log's end that had been stored, and was gone at a later Open.
type Loss struct {
	// Kept is the seq of the last event that survived, and Reached that of the last one known to have been stored.
	Kept    int64 `json:"kept"`
	Reached int64 `json:"reached"`
	// Epoch is the one that began after the loss.
	Epoch string    `json:"epoch"`
	Found time.Time `json:"found"`
	// RunTime is the archive's when the loss was found.
	RunTime time.Duration `json:"run_time"`
}

// Events is how many were lost, at least.
func (l Loss) Events() int64 { return l.Reached - l.Kept }

// LastLoss gives the latest loss, and whether there has been one.
func (s *Store) LastLoss() (Loss, bool) { return s.loss, s.loss.Epoch != "" }

// Lineage is the epoch since which the archive is known to have lost nothing: that of its
// creation, its last restore or its last loss. Unlike Epoch, it outlasts a power cut.
func (s *Store) Lineage() string { return s.lineage }

func (s *Store) readIdentity(ctx context.Context) (err error) {
	if s.epoch, err = s.Setting(ctx, epochKey); err != nil {
		return err
	}
	lineage, err := s.Setting(ctx, lineageKey)
	if err != nil {
		return err
	}
	s.lineage = cmp.Or(lineage, s.epoch)
	loss, err := s.Setting(ctx, lossKey)
	if err != nil || loss == "" {
		return err
	}
	return json.Unmarshal([]byte(loss), &s.loss)
}

// hearWitness starts a new epoch unless the log is known to be whole, so that no id is given twice.
func (s *Store) hearWitness(ctx context.Context) error {
	path := s.Path() + witnessSuffix
	said, err := readTestimony(path)
	switch {
	case err != nil:
	case said.Head > s.Head():
		err = s.recordLoss(ctx, said.Head)
	case !said.exact():
		err = s.startEpoch(ctx, newEpoch(), s.lineage, s.loss)
	}
	if err == nil {
		s.writer.witness, err = openWitness(path, s.Head())
	}
	if err != nil {
		return fmt.Errorf("check that %s is whole: %w", s.Path(), err)
	}
	return nil
}

func (s *Store) recordLoss(ctx context.Context, reached int64) error {
	// Half of a WAL, laid over a file that had already taken all of it, is damage that no new epoch mends.
	if err := s.Verify(ctx); err != nil {
		return err
	}
	runTime, err := s.RunTime(ctx)
	if err != nil {
		return err
	}
	loss := Loss{Kept: s.Head(), Reached: reached, Epoch: newEpoch(), Found: time.Now(), RunTime: runTime}
	return s.startEpoch(ctx, loss.Epoch, loss.Epoch, loss)
}

func (s *Store) startEpoch(ctx context.Context, epoch, lineage string, loss Loss) error {
	lossText, err := json.Marshal(loss)
	if err != nil {
		return err
	}
	err = s.Write(ctx, func(tx *Tx) error {
		_ = tx.SetSetting(epochKey, epoch) // a Tx keeps its first error
		_ = tx.SetSetting(lineageKey, lineage)
		return tx.SetSetting(lossKey, string(lossText))
	})
	if err != nil {
		return err
	}
	return s.readIdentity(ctx)
}
