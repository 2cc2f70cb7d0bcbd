package shelves

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"shelfd/events"
)

// maxListed bounds the tasks of each kind that are listed. All are counted.
const maxListed = 200

// TaskKind says what needs doing.
type TaskKind string

// The kinds of task.
const (
	Refill    TaskKind = "refill"
	Misplaced TaskKind = "misplaced"
	Missing   TaskKind = "missing"
	Alert     TaskKind = "alert"
)

// Task is one thing for staff to do. Its ID lasts as long as it does.
type Task struct {
	ID       string      `json:"id"`
	Kind     TaskKind    `json:"kind"`
	Shelf    ShelfName   `json:"shelf,omitzero"`
	Product  *Label      `json:"product,omitempty"`
	Quantity int         `json:"quantity,omitempty" doc:"How many to bring, or to move"`
	Planned  int         `json:"planned,omitempty" doc:"How many a refilled shelf holds"`
	Belongs  []ShelfName `json:"belongs,omitempty" doc:"Where it is planned, the shelf that lacks most first"`
	Tag      string      `json:"tag,omitempty"`
	Since    events.Time `json:"since,omitzero"`
	// Query and Row describe an alert.
	Query string          `json:"query,omitempty"`
	Row   json.RawMessage `json:"row,omitempty"`
}

// Counts is the number of tasks of each kind.
type Counts struct {
	Alert     int `json:"alert"`
	Refill    int `json:"refill"`
	Misplaced int `json:"misplaced"`
	Missing   int `json:"missing"`
}

// Todo is what needs doing, the most pressing of each kind first.
type Todo struct {
	Counts Counts `json:"counts"`
	Tasks  []Task `json:"tasks"`
}

// Todo lists the tasks. Most follow from the shelves' state, and so clear themselves.
func (s *Service) Todo(ctx context.Context) (Todo, error) {
	current, err := s.exactView(ctx)
	if err != nil {
		return Todo{}, err
	}
	return current.todo(), nil
}

// Counts counts the tasks, cheaply enough for every page to ask often.
func (s *Service) Counts(ctx context.Context) (Counts, error) {
	current, err := s.liveView(ctx)
	if err != nil {
		return Counts{}, err
	}
	return current.todo().Counts, nil
}

func buildTodo(v *view, alerts []events.Event) Todo {
	refills := refillTasks(v.shelves)
	misplaced := misplacedTasks(v.shelves)
	missing := missingTasks(v.shelves)
	todo := Todo{Counts{len(alerts), len(refills), len(misplaced), len(missing)}, []Task{}}
	for _, alert := range slices.Backward(alerts[max(0, len(alerts)-maxListed):]) {
		task := Task{ID: alertID(alert), Kind: Alert, Since: alert.Time, Query: alert.Query, Row: alert.Row}
		if shelf := v.byID[alert.Shelf]; shelf != nil {
			task.Shelf = shelf.named()
		}
		todo.Tasks = append(todo.Tasks, task)
	}
	for _, tasks := range [][]Task{refills, misplaced, missing} {
		todo.Tasks = append(todo.Tasks, tasks[:min(len(tasks), maxListed)]...)
	}
	return todo
}

// shortfall is how many the plan lacks. An item in a shopper's hand may come back, so it counts as there.
func (s Stock) shortfall() int {
	if s.Plan == nil {
		return 0
	}
	return max(0, s.Plan.Quantity-s.Quantity-s.InHand)
}

func stockTask(kind TaskKind, shelf *Shelf, line *Stock, quantity int) Task {
	id := fmt.Sprintf("%s:%s:%s", kind, shelf.ID, line.Product.Key)
	return Task{ID: id, Kind: kind, Shelf: shelf.named(), Product: &line.Product, Quantity: quantity}
}

// refillTasks puts what has run out first. A shelf that is unknown is not short of anything.
func refillTasks(shelves []*Shelf) []Task {
	var out, low []Task
	for _, shelf := range shelves {
		if !shelf.Known || shelf.Uncalibrated {
			continue
		}
		for i, line := range shelf.Stock {
			there := line.Quantity + line.InHand
			if line.Plan == nil || there >= cmp.Or(line.Plan.RefillBelow, line.Plan.Quantity) {
				continue
			}
			task := stockTask(Refill, shelf, &shelf.Stock[i], line.shortfall())
			task.Planned = line.Plan.Quantity
			if there == 0 {
				out = append(out, task)
			} else {
				low = append(low, task)
			}
		}
	}
	return append(out, low...)
}

// home is a shelf whose plan lists a product.
type home struct {
	ShelfName
	lacks int
}

func homesOf(shelves []*Shelf) map[events.ProductKey][]home {
	homes := map[events.ProductKey][]home{}
	for _, shelf := range shelves {
		for _, line := range shelf.Stock {
			if line.Plan != nil {
				homes[line.Product.Key] = append(homes[line.Product.Key], home{shelf.named(), line.shortfall()})
			}
		}
	}
	return homes
}

// misplacedTasks finds products that their shelf's plan does not list. Anything may
// lie on a shelf with no plan, so there only what another shelf lacks is misplaced.
func misplacedTasks(shelves []*Shelf) []Task {
	homes := homesOf(shelves)
	var tasks []Task
	for _, shelf := range shelves {
		for i, line := range shelf.Stock {
			if !shelf.Known || line.Plan != nil || line.Product.Key == "" {
				continue
			}
			own := homes[line.Product.Key]
			slices.SortStableFunc(own, func(a, b home) int { return cmp.Compare(b.lacks, a.lacks) })
			quantity := line.Quantity
			lacking := 0
			var belongs []ShelfName
			for _, each := range own {
				belongs = append(belongs, each.ShelfName)
				lacking += each.lacks
			}
			if !shelf.HasPlan {
				quantity = min(quantity, lacking)
			}
			if quantity > 0 {
				task := stockTask(Misplaced, shelf, &shelf.Stock[i], quantity)
				task.Belongs = belongs
				tasks = append(tasks, task)
			}
		}
	}
	return tasks
}

func missingTask(shelf *Shelf, item events.Item, label Label) Task {
	return Task{
		ID: fmt.Sprintf("%s:%s:%d", Missing, item.Tag, item.Since.UnixMilli()), Kind: Missing,
		Shelf: shelf.named(), Product: &label, Quantity: 1, Tag: item.Tag, Since: events.Time{Time: item.Since},
	}
}

func missingTasks(shelves []*Shelf) []Task {
	var tasks []Task
	for _, shelf := range shelves {
		tasks = append(tasks, shelf.missing...)
	}
	slices.SortStableFunc(tasks, func(a, b Task) int { return b.Since.Compare(a.Since.Time) })
	return tasks
}

func alertID(alert events.Event) string { return fmt.Sprintf("%s:%d", Alert, alert.Seq) }
