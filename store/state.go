package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
)

// SaveState stores the part of the shelves' state that changed.
func (tx *Tx) SaveState(state events.State) error {
	// A Tx keeps its first error, so one check at the end serves.
	for _, item := range state.Items {
		if item.State == events.ItemForgotten {
			_, _ = tx.Exec(`DELETE FROM items WHERE tag = ?`, item.Tag)
			continue
		}
		_, _ = tx.Exec(`INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, nullif(?, ''))`,
			item.Tag, string(item.Product), item.Shelf, string(item.State), item.Since.UnixMilli(), string(item.Detail))
	}
	for _, scale := range state.Scales {
		_, _ = tx.Exec(`INSERT OR REPLACE INTO scales VALUES (?, ?, ?, ?, ?, nullif(?, ''))`,
			scale.Shelf, string(scale.Product), scale.Quantity, scale.InHand, scale.ItemGrams, string(scale.Detail))
	}
	for _, memo := range state.Memos {
		if memo.Value == nil {
			_, _ = tx.Exec(`DELETE FROM memos WHERE key = ?`, memo.Key)
			continue
		}
		_, _ = tx.Exec(`INSERT OR REPLACE INTO memos VALUES (?, ?)`, memo.Key, string(memo.Value))
	}
	return tx.err
}

// State gives the whole stored state of the shelves.
func (s *Store) State(ctx context.Context) (events.State, error) {
	items, itemsErr := All(ctx, s, selectItems, scanItem)
	scales, scalesErr := All(ctx, s, `SELECT shelf, product, quantity, in_hand, item_grams, detail FROM scales`, scanScale)
	memos, memosErr := All(ctx, s, `SELECT key, value FROM memos`, func(rows *sql.Rows, memo *events.Memo) error {
		return rows.Scan(&memo.Key, (*[]byte)(&memo.Value))
	})
	if err := errors.Join(itemsErr, scalesErr, memosErr); err != nil {
		return events.State{}, fmt.Errorf("read the shelves' state: %w", err)
	}
	return events.State{Items: items, Scales: scales, Memos: memos}, nil
}

// ItemsOf gives up to limit items of these products, the last to change first and the sold ones last.
func (s *Store) ItemsOf(ctx context.Context, products []events.ProductKey, limit int) ([]events.Item, error) {
	const where = `WHERE product` + sqlrows.InList + ` ORDER BY state = 'sold', since DESC LIMIT ?`
	return All(ctx, s, selectItems+where, scanItem, sqlrows.JSONList(products), limit)
}

const selectItems = `SELECT tag, product, shelf, state, since, detail FROM items `

func scanItem(rows *sql.Rows, item *events.Item) error {
	var since int64
	err := rows.Scan(&item.Tag, (*string)(&item.Product), &item.Shelf, (*string)(&item.State),
		&since, (*[]byte)(&item.Detail))
	item.Since = time.UnixMilli(since).UTC()
	return err
}

func scanScale(rows *sql.Rows, scale *events.Scale) error {
	return rows.Scan(&scale.Shelf, &scale.Product, &scale.Quantity, &scale.InHand, &scale.ItemGrams,
		(*[]byte)(&scale.Detail))
}

// ItemsSoldSince gives the items that became sold from a time on. It is for shelfd's own use.
func (s *Store) ItemsSoldSince(ctx context.Context, since time.Time) ([]events.Item, error) {
	return All(ctx, s, selectItems+`WHERE state = 'sold' AND since >= ?`, scanItem, since.UnixMilli())
}
