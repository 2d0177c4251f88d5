"""Tokens in, speech out. docs/development.md draws a turn's threads and queues.

word_queue         the words that are waiting to be said
scheduler          what to do next, and when: pure logic
synthesizer        does what the scheduler says; it has no thread, and its clock is given to it
synthesis_thread   runs a synthesizer between the text queue and the audio queue
pipeline           starts and stops that thread and the source's, for one consumer
speech             the public face
"""
