paths:
  /api/v1/shelves:
    get:
      summary: Every shelf, with its stock and what is in hand
      responses:
        "200":
          description: The shelves
          content: {application/json: {schema: {type: object, properties: {shelves: {type: array, items: {$ref: "#/components/schemas/FloorShelf"}}}}}}
  /api/v1/shelves/{id}:
    get:
      summary: One shelf
      parameters: [{$ref: "#/components/parameters/FloorShelfID"}]
      responses:
        "200": {description: The shelf, content: {application/json: {schema: {$ref: "#/components/schemas/FloorShelf"}}}}
        "404": {description: No such shelf}
  /api/v1/shelves/{id}/plan:
    get:
      summary: What belongs on a shelf
      parameters: [{$ref: "#/components/parameters/FloorShelfID"}]
      responses:
        "200": {description: The plan, content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
        "404": {description: No such shelf}
    put:
      summary: Replace a shelf's plan; an empty list of lines removes it
      parameters: [{$ref: "#/components/parameters/FloorShelfID"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
      responses:
        "200": {description: The plan, content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
        "400": {description: A line is wrong; the old plan stands}
        "404": {description: No such shelf}
  /api/v1/shelves/{id}/plan/take:
    post:
      summary: Make what is on a shelf now, with what is in hand from it, its plan
      parameters: [{$ref: "#/components/parameters/FloorShelfID"}]
      responses:
        "200": {description: The plan, content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
        "400": {description: The shelf is unknown or holds no known product; the old plan stands}
        "404": {description: No such shelf}
  /api/v1/restocking:
    put:
      summary: Start or end restocking mode, which keeps staff's handling out of the figures
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [minutes]
              properties:
                shelf: {type: string, description: Leave out for every shelf}
                minutes: {type: integer, minimum: 0, maximum: 240, description: 0 ends it}
      responses:
        "204": {description: Done}
        "404": {description: No such shelf}
  /api/v1/todo:
    get:
      summary: What needs doing; up to 200 tasks of each kind
      responses:
        "200":
          description: The tasks
          content:
            application/json:
              schema:
                type: object
                properties:
                  counts: {$ref: "#/components/schemas/TaskCounts"}
                  tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
  /api/v1/todo/counts:
    get:
      summary: The number of tasks of each kind
      responses:
        "200": {description: The counts, content: {application/json: {schema: {$ref: "#/components/schemas/TaskCounts"}}}}
  /api/v1/todo/dismiss:
    post:
      summary: Dismiss missing items and acknowledge alerts, by id or all of a kind
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                ids: {type: array, items: {type: string}}
                kind: {type: string, enum: [missing, alert]}
      responses:
        "204": {description: "Done, also if the tasks had already gone"}
  /api/v1/find:
    get:
      summary: Up to 50 products by name, SKU, barcode or tag, and where they are
      parameters: [{name: q, in: query, required: true, schema: {type: string}}]
      responses:
        "200":
          description: Products on the floor come first
          content: {application/json: {schema: {type: object, properties: {found: {type: array, items: {$ref: "#/components/schemas/FoundProduct"}}}}}}
  /api/v1/whereabouts:
    get:
      summary: Where a product is, and when each of up to 200 of its items was last seen
      parameters: [{name: product, in: query, description: A product's key; leave out for items of no known product, schema: {type: string}}]
      responses:
        "200":
          description: The product's places and items
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/FoundProduct"}
                  - type: object
                    properties:
                      items:
                        type: array
                        items:
                          type: object
                          properties:
                            tag: {type: string}
                            state: {type: string, enum: [on_shelf, in_hand, missing, sold]}
                            shelf: {$ref: "#/components/schemas/ShelfName"}
                            last_seen: {type: string, format: date-time}
  /api/v1/floor/stream:
    get:
      summary: The shelves, tasks and latest events, and then their changes
      description: >-
        Each message has `time`, and whichever of these changed: `order` (every shelf's id), `shelves` (the changed ones),
        `recent` (the latest events), `counts`, `task_order` (every listed task's id) and `tasks` (the changed ones).
        The first has everything. One comes at least every six seconds.
      responses:
        "200": {description: Server-sent events, content: {text/event-stream: {schema: {type: string}}}}
  /api/v1/kiosk/stream:
    get:
      summary: What a kiosk shows; a display gets only its own shelves
      description: >-
        Each message is a whole scene: `held` (up to three products), and `suggested` and `featured`
        (each a `product` that is in stock and its `shelf`). One comes at least every six seconds.
      parameters: [{name: shelf, in: query, description: Only pick-ups from these shelves, schema: {type: array, items: {type: string}}}]
      responses:
        "200": {description: Server-sent events, content: {text/event-stream: {schema: {type: string}}}}
components:
  parameters:
    FloorShelfID: {name: id, in: path, required: true, description: Write a slash as %2F, schema: {type: string}}
  schemas:
    ShelfName:
      type: object
      properties: {id: {type: string}, name: {type: string}}
    ProductLabel:
      type: object
      properties: {key: {type: string}, gtin: {type: string}, sku: {type: string}, name: {type: string}, variant: {type: string}, picture: {type: string}}
    PlanTarget:
      type: object
      properties:
        quantity: {type: integer, minimum: 0, maximum: 100000, description: 0 means that the product belongs here and is never refilled}
        refill_below: {type: integer, description: Ask for a refill only when fewer than this are left}
    Plan:
      type: object
      required: [lines]
      properties:
        lines:
          type: array
          maxItems: 2000
          items:
            allOf:
              - {$ref: "#/components/schemas/PlanTarget"}
              - {type: object, properties: {product: {type: string, description: "A product's key: a 14-digit GTIN, or sku: and a SKU"}}}
    FloorShelf:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        known: {type: boolean, description: False while the shelf cannot be seen; its stock is then the last known}
        restocking: {type: boolean}
        restocking_until: {type: string, format: date-time}
        has_plan: {type: boolean}
        quantity: {type: integer}
        poor_coverage: {type: integer, description: Items that are too weakly read to judge}
        uncalibrated: {type: boolean, description: A scale that does not yet know what one item weighs}
        stock:
          type: array
          items:
            type: object
            properties:
              product: {$ref: "#/components/schemas/ProductLabel"}
              quantity: {type: integer}
              in_hand: {type: integer}
              plan: {$ref: "#/components/schemas/PlanTarget"}
        in_hand:
          type: array
          items:
            type: object
            properties:
              tag: {type: string}
              product: {$ref: "#/components/schemas/ProductLabel"}
              quantity: {type: integer}
              since: {type: string, format: date-time}
    TaskCounts:
      type: object
      properties: {alert: {type: integer}, refill: {type: integer}, misplaced: {type: integer}, missing: {type: integer}}
    Task:
      type: object
      properties:
        id: {type: string}
        kind: {type: string, enum: [alert, refill, misplaced, missing]}
        shelf: {$ref: "#/components/schemas/ShelfName"}
        product: {$ref: "#/components/schemas/ProductLabel"}
        quantity: {type: integer, description: How many to bring or move}
        planned: {type: integer}
        belongs: {type: array, items: {$ref: "#/components/schemas/ShelfName"}}
        tag: {type: string}
        since: {type: string, format: date-time}
        query: {type: string}
        row: {type: object}
    FoundProduct:
      type: object
      properties:
        product: {type: object}
        places:
          type: array
          items:
            type: object
            properties:
              shelf: {$ref: "#/components/schemas/ShelfName"}
              known: {type: boolean}
              quantity: {type: integer}
              in_hand: {type: integer}
              plan: {$ref: "#/components/schemas/PlanTarget"}
