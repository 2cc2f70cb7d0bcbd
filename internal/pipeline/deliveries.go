package pipeline

import (
	"context"
	"database/sql"
	"fmt"

	"shelfd/events"
	"shelfd/store"
)

// rememberedDeliveries is how many messages back a redelivery is recognised.
const rememberedDeliveries = 16384

type packet struct {
	reader string
	id     uint16
}

type delivery struct {
	packet
	turn   int64
	digest uint64
}

// deliveries recognises a message that was acted on but whose acknowledgement was lost.
//
// A message that changes nothing is remembered too, and stored with the next
// change: replayed after that change, "present" would put back a lifted item.
type deliveries struct {
	ring     []delivery
	turnOf   map[packet]int64
	next     int64
	nextSave int64
}

func loadDeliveries(ctx context.Context, archive *store.Store) (*deliveries, error) {
	const query = `SELECT turn, reader, packet_id, digest FROM deliveries ORDER BY turn`
	saved, err := store.All(ctx, archive, query, func(rows *sql.Rows, d *delivery) error {
		var digest int64
		err := rows.Scan(&d.turn, &d.reader, &d.id, &digest)
		d.digest = uint64(digest)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the latest deliveries: %w", err)
	}
	d := &deliveries{turnOf: map[packet]int64{}}
	for _, one := range saved {
		d.remember(one)
	}
	d.nextSave = d.next
	return d, nil
}

// isNew reports whether to act on a message, and remembers it if so.
func (d *deliveries) isNew(reader string, message events.Delivery) bool {
	if message.PacketID == 0 {
		return true
	}
	key := packet{reader, message.PacketID}
	if turn, seen := d.turnOf[key]; seen && message.Again && d.ring[turn%rememberedDeliveries].digest == message.Digest {
		return false
	}
	d.remember(delivery{key, d.next, message.Digest})
	return true
}

func (d *deliveries) remember(one delivery) {
	if d.ring == nil {
		d.ring = make([]delivery, rememberedDeliveries)
	}
	slot := &d.ring[one.turn%rememberedDeliveries]
	if d.turnOf[slot.packet] == slot.turn {
		delete(d.turnOf, slot.packet)
	}
	*slot = one
	d.turnOf[one.packet] = one.turn
	d.next = one.turn + 1
}

func (d *deliveries) takeUnsaved() (unsaved []delivery) {
	for turn := max(d.nextSave, d.next-rememberedDeliveries); turn < d.next; turn++ {
		unsaved = append(unsaved, d.ring[turn%rememberedDeliveries])
	}
	d.nextSave = d.next
	return unsaved
}

func saveDeliveries(tx *store.Tx, unsaved []delivery) error {
	for _, d := range unsaved {
		_, err := tx.Exec(`INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?)`,
			d.turn%rememberedDeliveries, d.turn, d.reader, int64(d.id), int64(d.digest))
		if err != nil {
			return err
		}
	}
	return nil
}
