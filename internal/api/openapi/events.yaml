paths:
  /api/v1/events:
    get:
      summary: A page of the event log
      x-role: staff
      parameters:
        - {name: after, in: query, schema: {type: string}, description: "An event's id. The page starts past it, in the chosen order"}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: order, in: query, schema: {enum: [oldest, newest], default: oldest}}
        - {$ref: "#/components/parameters/EventKinds"}
        - {$ref: "#/components/parameters/EventShelves"}
      responses:
        "200":
          description: The page
          content:
            application/json:
              schema:
                type: object
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  next: {type: string, description: "The value of after for the next page. Absent at the log's end"}
        "410": {description: "after is no longer kept, or is from another archive"}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/events/stream:
    get:
      summary: Server-sent events, from now on or after a given one
      x-role: staff
      parameters:
        - {name: Last-Event-ID, in: header, schema: {type: string}}
        - {name: after, in: query, schema: {type: string}, description: Stands in for Last-Event-ID}
        - {$ref: "#/components/parameters/EventKinds"}
        - {$ref: "#/components/parameters/EventShelves"}
      responses:
        "200":
          description: One message an event, with its id. In async mode, messages named preview carry events not yet stored, with no id
          content: {text/event-stream: {schema: {type: string}}}
        "410": {description: "The given event is no longer kept, or is from another archive"}
        "503": {description: Too many streams are open}
        default: {$ref: "#/components/responses/Refusal"}
components:
  parameters:
    EventKinds: {name: kind, in: query, schema: {type: string}, description: "Only these kinds, with commas between them"}
    EventShelves: {name: shelf, in: query, schema: {type: array, items: {type: string}}, description: Only these shelves}
  schemas:
    EventProduct:
      type: object
      properties:
        key: {type: string, description: "A 14-digit GTIN, sku: and a SKU, or name: and a name"}
        gtin: {type: string}
        sku: {type: string}
        name: {type: string}
        variant: {type: string}
        price: {type: string}
        sale_price: {type: string}
        currency: {type: string}
        brand: {type: string}
        category: {type: string}
    Event:
      type: object
      required: [time, kind]
      properties:
        id: {type: string}
        site: {type: string}
        seq: {type: integer}
        time: {type: string, format: date-time}
        kind:
          type: string
          examples: [appeared, picked_up, retracted, put_back, moved, missing, sold, returned, scanned, interest, stock_count, alert, reader_down, reader_up, gap]
        tag: {type: string}
        shelf: {type: string}
        quantity: {type: integer}
        product: {$ref: "#/components/schemas/EventProduct"}
        inferred: {type: boolean}
        restocking: {type: boolean}
        held_ms: {type: integer}
        from: {type: string}
        sale: {type: string}
        items:
          type: array
          items:
            type: object
            properties: {tag: {type: string}, product: {$ref: "#/components/schemas/EventProduct"}, held_ms: {type: integer}, outcome: {type: string}}
        shared: {type: object, additionalProperties: {type: string}}
        counts:
          type: array
          items: {type: object, properties: {product: {$ref: "#/components/schemas/EventProduct"}, quantity: {type: integer}}}
        query: {type: string}
        row: {type: object}
        reader: {type: string}
        reason: {type: string}
        destination: {type: string}
        first: {type: integer}
        last: {type: integer}
