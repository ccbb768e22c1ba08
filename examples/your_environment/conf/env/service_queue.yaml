_target_: service_queue.service_queue
gamma: 0.9
length: 8
about:
  text: A queue whose server can work faster.
