package shelves

import (
	"context"
	"slices"

	"shelfd/events"
	"shelfd/store"
)

// movePlans gives the lines of every plan their products' new keys. Two lines of one product become one.
func movePlans(tx *store.Tx, newKey func(events.ProductKey) events.ProductKey) error {
	keys, err := plannedKeys(tx)
	if err != nil {
		return err
	}
	// Each key is set aside first, so that two products can swap theirs. A Tx keeps its first error.
	const aside = "moving "
	for _, key := range keys {
		if moved := newKey(key); moved != key {
			_, _ = tx.Exec(`UPDATE OR REPLACE plans SET product = ? WHERE product = ?`, aside+string(moved), string(key))
		}
	}
	_, err = tx.Exec(`UPDATE OR REPLACE plans SET product = substr(product, length(?1) + 1)
		WHERE product GLOB ?1 || '*'`, aside)
	return err
}

func plannedKeys(tx *store.Tx) (keys []events.ProductKey, err error) {
	rows, err := tx.Query(`SELECT DISTINCT product FROM plans`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var key events.ProductKey
		if err := rows.Scan(&key); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, rows.Err()
}

// reloadPlans brings what movePlans has stored to the model.
func (s *Service) reloadPlans(ctx context.Context) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	plans, err := loadPlans(ctx, s.archive)
	if err != nil {
		return err
	}
	for shelf, plan := range plans {
		s.model.setPlan(shelf, plan)
	}
	return nil
}

// withOwnKeys names each line's product by the key that it goes by now, where an open editor may have a former one.
func withOwnKeys(lines []PlanLine, listed map[events.ProductKey]events.Product) []PlanLine {
	lines = slices.Clone(lines)
	for i, line := range lines {
		lines[i].Product = listed[line.Product].Key
	}
	return lines
}
