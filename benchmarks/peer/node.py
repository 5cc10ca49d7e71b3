"""The peer in PyTorch as a plain ROS node. usage: node.py FOLDER ROS_PYTHONPATH"""

import os
import sys
from pathlib import Path

os.environ.update(YOLO_OFFLINE="1", YOLO_VERBOSE="false")
sys.path += sys.argv[2].split(os.pathsep)

import numpy as np
import rclpy
from sensor_msgs.msg import Image
from ultralytics import YOLO
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose


def on_image(image):
    frame = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
    boxes = model.predict(frame, imgsz=round(0.625 * image.width / 32) * 32, max_det=3000)[0].boxes
    answer = Detection2DArray(header=image.header)
    rows = zip(boxes.xywh.tolist(), boxes.cls.tolist(), boxes.conf.tolist(), strict=True)
    for box, kind, score in rows:
        found = Detection2D(header=image.header, results=[ObjectHypothesisWithPose()])
        centre, guess = found.bbox.center.position, found.results[0].hypothesis
        centre.x, centre.y, found.bbox.size_x, found.bbox.size_y = box
        guess.class_id, guess.score = model.names[int(kind)], score
        answer.detections.append(found)
    publisher.publish(answer)


model = YOLO(Path(sys.argv[1], "run/weights/last.pt"))
rclpy.init()
node = rclpy.create_node("peer")
publisher = node.create_publisher(Detection2DArray, "detections", 5)
node.create_subscription(Image, "camera/image_raw", on_image, 1)
rclpy.spin(node)
